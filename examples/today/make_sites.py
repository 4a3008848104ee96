"""Writes two made-up sites that are built as today's are, and the true type of every page.

Every business, person, product and address is invented.

usage: make_sites.py FOLDER
"""

import sys
from pathlib import Path

from clinic import Clinic
from shop import Shop


def write_sites(folder):
    labels = ["url,label"]
    for site in (Shop(), Clinic()):
        site.build()
        for path, html in sorted(site.pages.items()):
            file = folder / "sites" / f"{site.host}{path}index.html"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(html, "utf-8")
            labels.append(f"http://{site.host}{path},{site.labels[path]}")
    (folder / "labels.csv").write_text("\n".join(labels) + "\n")


if __name__ == "__main__":
    write_sites(Path(sys.argv[1]))
