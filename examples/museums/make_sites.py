"""Writes five made-up museum sites, with labels and a relation for the first four.

Every museum, person and exhibition is invented. Staff and volunteers get pages from the same
sentences, so no word tells them apart: only the list that links to them does. An exhibition's
curator is two links away, behind its credits page.

usage: make_sites.py FOLDER
"""

import random
import sys
from pathlib import Path

MUSEUMS = ("harbour", "meadow", "quarry", "railway", "windmill")
FIRST_NAMES = (
    "Ada Bo Cai Dana Eli Fen Gus Hana Ivo Juno Kit Lena Milo Nia Odo Pia Ravi Sol Tove Uma"
)
LAST_NAMES = (
    "Alder Birch Cole Dunn Ember Frost Gale Heath Isle Joss Kerr Lowe Marsh Nash Oakes Penn"
)
THINGS = "Maps Lanterns Clocks Kites Fossils Looms Bells Masks Coins Anchors Quilts Radios"
MOODS = "Forgotten Northern Painted Travelling Small Restless Borrowed Winter"
ABOUT_PEOPLE = (
    "I grew up near the river and studied history.",
    "I joined the museum some years ago.",
    "My interests are old photographs and long walks.",
    "I enjoy showing visitors around on Saturdays.",
    "Before this I worked in a library.",
    "You can write to me at the front desk.",
)
ABOUT_EXHIBITIONS = (
    "This exhibition brings together objects from private collections.",
    "It is on display in the upper gallery until spring.",
    "Tickets for the exhibition include a guided tour.",
    "Many pieces are shown here for the first time.",
)
OTHER_PAGES = {
    "visit": "We open daily at ten. The gallery has a lift, and tickets are sold at the door.",
    "shop": "The shop sells postcards, books and prints of our collections.",
    "history": "The museum was founded by a group of friends who studied local history.",
    "schools": "Classes can book a guided tour and a workshop on weekdays.",
}


class Site:
    def __init__(self, name, chance):
        self.name, self.chance = name, chance
        self.pages, self.labels, self.curators = {}, {}, []

    def add(self, path, label, title, body):
        self.labels[path] = label
        self.pages[path] = (
            f"<!doctype html>\n<title>{title} | {self.name.title()} Museum</title>\n"
            f'<nav><a href="/">Home</a></nav>\n<h1>{title}</h1>\n{body}\n'
        )
        return f'<a href="/{path}">{title}</a>'

    def path(self):
        """Addresses give nothing away."""
        while (path := f"{self.chance.randrange(100, 1000)}.html") in self.pages:
            pass
        return path

    def prose(self, sentences):
        return f"<p>{' '.join(self.chance.sample(sentences, 3))}</p>"

    def listing(self, title, introduction, links):
        items = "".join(f"<li>{link}\n" for link in links)
        return self.add(self.path(), "other", title, f"<p>{introduction}</p>\n<ul>\n{items}</ul>")

    def name_of(self, *kinds):
        return " ".join(self.chance.choice(kind.split()) for kind in kinds)

    def people(self, label):
        paths = []
        for _ in range(self.chance.randint(6, 8)):
            path, name = self.path(), self.name_of(FIRST_NAMES, LAST_NAMES)
            paths.append((path, self.add(path, label, name, self.prose(ABOUT_PEOPLE))))
        return dict(paths)

    def exhibition(self, staff):
        curator, contact = self.chance.sample(sorted(staff), 2)
        credits = self.add(self.path(), "other", "Credits", f"<p>Curated by {staff[curator]}.</p>")
        body = f"{self.prose(ABOUT_EXHIBITIONS)}\n<p>{credits}</p>\n<p>Press: {staff[contact]}</p>"
        self.curators.append((path := self.path(), curator))
        return self.add(path, "exhibition", self.name_of(MOODS, THINGS), body)

    def build(self):
        staff, volunteers = self.people("staff"), self.people("volunteer")
        exhibitions = [self.exhibition(staff) for _ in range(self.chance.randint(4, 5))]
        sections = [
            self.listing("Staff", "Our staff care for the collections.", staff.values()),
            self.listing(
                "Volunteers", "Our volunteers give their time freely.", volunteers.values()
            ),
            self.listing("What's on", "Current exhibitions.", exhibitions),
            *(
                self.add(self.path(), "other", k.title(), f"<p>{v}</p>")
                for k, v in OTHER_PAGES.items()
            ),
        ]
        self.add("index.html", "other", "Welcome", "".join(f"<p>{link}</p>\n" for link in sections))
        return self


def write_sites(folder, seed=0):
    """Returns the true label of every page, those of the unlabelled last site included."""
    chance = random.Random(seed)
    truth, labels, relations = {}, ["url,label"], ["relation,source,target"]
    for name in MUSEUMS:
        site, root = Site(name, chance).build(), f"http://{name}.example/"
        (folder / "sites" / f"{name}.example").mkdir(parents=True, exist_ok=True)
        for path, html in site.pages.items():
            (folder / "sites" / f"{name}.example" / path).write_text(html)
        own = {
            root + path.removesuffix("index.html"): label
            for path, label in sorted(site.labels.items())
        }
        truth |= own
        if name != MUSEUMS[-1]:
            labels += [f"{url},{label}" for url, label in own.items()]
            relations += [f"curator,{root}{a},{root}{b}" for a, b in site.curators]
    (folder / "labels.csv").write_text("\n".join(labels) + "\n")
    (folder / "relations.csv").write_text("\n".join(relations) + "\n")
    return truth


if __name__ == "__main__":
    write_sites(Path(sys.argv[1]))
