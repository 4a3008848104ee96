"""The aliases of a corpus or index of any format."""

import pyarrow as pa

from hypertools.arrays.arrow import combine_chunks, to_numpy
from hypertools.store.folders import Folder
from hypertools.urls.directory import alias_table, implied_aliases, renumbered


def read_aliases(folder: Folder, part: int, first_page: int) -> pa.Table:
    """The aliases of one part's pages, with the columns that an index gives them."""
    if not folder.has("aliases"):  # format 1
        implied = implied_aliases(folder.read("pages", part, ["url"])["url"])
        return renumbered(implied, to_numpy(implied["page"]) + first_page)
    table = folder.read("aliases", part)
    if "key" in table.column_names:
        return table
    return alias_table(combine_chunks(table["url"]), to_numpy(table["page"]))


def read_sites(folder: Folder) -> pa.Table:
    """The table of sites, with no `alias_hosts` for those of format 1."""
    sites = folder.read("sites")
    if "alias_hosts" in sites.column_names:
        return sites
    return sites.append_column("alias_hosts", pa.array([[]] * len(sites), sites["hosts"].type))
