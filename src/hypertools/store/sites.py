"""Choosing sites by name."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ada_url import idna_to_ascii

from hypertools.errors import DataError
from hypertools.messages import some_of


def plain_name(name: str) -> str:
    """What the spellings of a site's name share. A host is stored in Punycode."""
    if not name.isascii():
        host, colon, port = name.encode(errors="replace").partition(b":")
        name = ((idna_to_ascii(host) or host) + colon + port).decode()
    return name.casefold().removeprefix("www.")


@dataclass(frozen=True)
class Sites:
    """The sites named in `only` (all, if it is empty), less those named in `exclude`."""

    only: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def wants(self, site: str) -> bool:
        site = plain_name(site)
        chosen = not self.only or site in map(plain_name, self.only)
        return chosen and site not in map(plain_name, self.exclude)

    def unknown(self, known: Collection[str]) -> list[str]:
        names = set(map(plain_name, known))
        return [name for name in (*self.only, *self.exclude) if plain_name(name) not in names]

    def choose(self, known: Sequence[str], where: str) -> list[bool]:
        """Whether each known site is wanted. A name that is not known is an error."""
        if unknown := self.unknown(known):
            raise DataError(f"{where}: has no site {unknown[0]}; its sites are {some_of(known)}")
        wanted = [self.wants(site) for site in known]
        if not any(wanted):
            raise DataError(f"{where}: --site and --exclude-site leave no site")
        return wanted


ALL_SITES = Sites()
