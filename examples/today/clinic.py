"""A physiotherapy clinic, in the manner of a blog engine's theme, built of boxes with classes."""

from datetime import date, timedelta

from pages import Site, items, link, opening, prose, slug, time

SECTIONS = {"services": "Services", "team": "Our team", "news": "News", "events": "Events"}


class Clinic(Site):
    host, name, words = "larkfield.example", "Larkfield Physio", "clinic.toml"

    def body(self, crumbs, main):
        menu = [link(f"/{folder}/", name) for folder, name in SECTIONS.items()]
        footer = [link(f"/{slug(name)}/", name) for name in self.texts["pages"]]
        crumbs = crumbs and f"<div id=breadcrumbs>{crumbs}</div>"
        return (
            f"<div id=masthead>{link('/', self.name)}<div class=menu>{items(menu)}</div></div>\n"
            f"{crumbs}<div id=content>{main}</div>\n"
            f"<div class=site-footer>{' | '.join(footer)}<p>© 2025 Larkfield Ltd</div>"
            "<div id=consent role=dialog>This site uses cookies. <button>OK</button></div>"
        )

    def entry(self, folder, label, title, content, summary, **head):
        """Returns its card."""
        main = f"<article class=entry><h1 class=entry-title>{title}</h1>{content}</article>"
        trail = [link(f"/{folder}/", SECTIONS[folder])]
        shown = self.add(f"/{folder}/{slug(title)}/", label, title, main, trail=trail, **head)
        return f"<div class=card><h3>{shown}</h3><p>{summary}</p></div>"

    def service(self, title, about):
        content = (
            f"<p class=lead>{about}</p><section class=features><h2>Why choose us</h2>"
            f"{items(self.chance.sample(self.texts['benefits'], 3))}</section>"
            "<section><h2>How it works</h2><p>We start with a full assessment, agree your goals"
            f" and review them at every visit. Sessions from £{self.chance.randrange(45, 75, 5)}."
            "</p></section><section class=cta><h2>Ready to get started?</h2>"
            "<a class=btn href=/contact/>Book an appointment</a></section>"
        )
        data = {"@type": "Service", "name": title}
        return self.entry(
            "services", "service", title, content, opening(about), about=about, data=data
        )

    def person(self, name, facts):
        role, biography = facts
        first = name.split()[0].lower()
        content = (
            f"<img class=portrait src=/img/{first}.jpg><p class=role>{role}</p><p>{biography}</p>"
            f"<p>Email: {link(f'mailto:{first}@{self.host}', f'{first}@{self.host}')}</p>"
        )
        data = {"@type": "Person", "name": name, "jobTitle": role}
        return self.entry("team", "person", name, content, role, og_type="profile", data=data)

    def post(self, title, text, day):
        author = self.chance.choice([*self.texts["people"]][1:4])
        content = (
            f"<p class=entry-meta>Posted on {time(day)} by {link(f'/team/{slug(author)}/', author)}"
            f"</p><div class=entry-content>{prose(text)}</div>"
        )
        head = {"og_type": "article", "data": {"@type": "Article", "datePublished": str(day)}}
        summary = f"{time(day)} {opening(text)}"
        return self.entry("news", "article", title, content, summary, about=text, **head)

    def event(self, title, about):
        day = date(2026, 3, 1) + timedelta(self.chance.randrange(60))
        content = (
            f"<dl class=event-details><dt>When<dd>{time(day)}, 6pm<dt>Where<dd>18 Station Road"
            f"<dt>Tickets<dd>Free</dl><p>{about}</p><a class=btn href=/contact/>Register</a>"
        )
        data = {"@type": "Event", "name": title, "startDate": str(day)}
        return self.entry("events", "event", title, content, time(day), data=data)

    def build(self):
        texts, days = self.texts, self.days(len(self.texts["posts"]))
        cards = {
            "services": [self.service(*service) for service in texts["services"].items()],
            "team": [self.person(*person) for person in texts["people"].items()],
            "news": [self.post(*post, day) for post, day in zip(texts["posts"].items(), days)],
            "events": [self.event(*event) for event in texts["events"].items()],
        }
        for folder, title in SECTIONS.items():
            main = f"<h1>{title}</h1><div class=grid>{''.join(cards[folder])}</div>"
            self.add(f"/{folder}/", "listing", title, main)
        for title, text in texts["pages"].items():
            self.add(f"/{slug(title)}/", "other", title, f"<h1>{title}</h1>{prose(text)}")
        home = (
            "<div class=hero><h1>Move well again</h1><p>Friendly, expert care in Westerby.</p>"
            f"</div><h2>How we can help</h2><div class=grid>{''.join(cards['services'][:3])}</div>"
            f"<h2>Latest news</h2>{cards['news'][0]}"
        )
        self.add("/", "other", "Home", home, data={"@type": "MedicalClinic"})
