"""A kitchen shop with a blog, in the manner of a hosted shop's theme."""

from pages import Site, items, link, opening, prose, slug, time

BLOG = "/blogs/journal/"


def _address(product):
    return f"/products/{slug(product)}/"


class Shop(Site):
    host, name, words = "fernhill.example", "Fernhill", "shop.toml"

    def body(self, crumbs, main):
        menu = [link(f"/collections/{slug(name)}/", name) for name in self.texts["collections"]]
        footer = [link(f"/pages/{slug(name)}/", name.split()[0]) for name in self.texts["pages"]]
        crumbs = crumbs and f"<nav class=breadcrumb>{crumbs}</nav>"
        return (
            f"<header>{link('/', self.name)}<nav>{items([*menu, link(BLOG, 'Journal')])}</nav>"
            f"</header>\n<main>{crumbs}{main}</main>\n<footer>{items(footer)}© 2025 Fernhill Ltd"
            "</footer><div class=cookie-banner>We use cookies to improve your visit."
            " <button>Accept</button></div>"
        )

    def product(self, name, facts, collection, others):
        """Returns its card."""
        about, size, material, pounds = facts
        price = f"<p class=price>£{pounds}.00</p>"
        related = [link(_address(other), other) for other in self.chance.sample(others, 2)]
        picture = f"<img src=/i/{self.chance.randrange(100, 1000)}.jpg>"
        main = (
            f"<div class=product>{picture}<div class=product__info><h1>{name}</h1>{price}"
            f"<p class=rating>★ 4.{self.chance.randint(3, 9)}"
            f" ({self.chance.randint(4, 180)} reviews)</p><p class=stock>In stock</p>"
            "<form action=/cart><label>Quantity <input value=1></label>"
            f"<button>Add to cart</button></form><p>{about}</p><h2>Details</h2>"
            f"{items([f'Size: {size}', f'Material: {material}'])}"
            f"<p>{self.chance.choice(self.texts['promises'])}</p></div></div>"
            f"<section class=related><h2>You may also like</h2>{items(related)}</section>"
        )
        offer = {"@type": "Offer", "price": pounds, "priceCurrency": "GBP"}
        data = {"@type": "Product", "name": name, "offers": offer}
        shown = self.add(
            _address(name), "product", name, main, trail=[collection], og_type="product", data=data
        )
        return f"<li class=product-card>{picture}<h3>{shown}</h3>{price}"

    def collection(self, path, title, about, cards):
        main = (
            f"<h1>{title}</h1><p>{about}</p><form class=filters><label>Sort by <select>"
            "<option>Best selling<option>Price</select></label></form>"
            f"<p>{len(cards)} products</p><ul class=product-grid>{''.join(cards)}</ul>"
        )
        return self.add(
            path, "collection", title, main, about=about, data={"@type": "CollectionPage"}
        )

    def post(self, title, text, day):
        """Returns its card."""
        author = self.chance.choice(["Nell Harker", "Sam Idowu"])
        main = (
            f"<article class=article><h1>{title}</h1><p class=byline>By {author}, {time(day)}</p>"
            f"<div class=article__content>{prose(text)}</div></article>"
        )
        shown = self.add(
            f"{BLOG}{slug(title)}/",
            "article",
            title,
            main,
            trail=[link(BLOG, "Journal")],
            og_type="article",
            about=text,
            data={"@type": "BlogPosting", "datePublished": str(day)},
        )
        return f"<article class=card><h2>{shown}</h2>{time(day)}<p>{opening(text)}</p></article>"

    def build(self):
        cards, posts = [], self.texts["posts"]
        for name, products in self.texts["collections"].items():
            path, about = f"/collections/{slug(name)}/", products.pop("about")
            own = [
                self.product(product, facts, link(path, name), sorted({*products} - {product}))
                for product, facts in products.items()
            ]
            self.collection(path, name, about, own)
            cards += own
        everything = self.collection("/collections/all/", "Shop all", "The whole range.", cards)
        teasers = [self.post(*post, day) for post, day in zip(posts.items(), self.days(len(posts)))]
        self.add(BLOG, "listing", "Journal", f"<h1>Journal</h1>{''.join(teasers)}")
        for title, text in self.texts["pages"].items():
            self.add(f"/pages/{slug(title)}/", "other", title, f"<h1>{title}</h1>{prose(text)}")
        home = (
            "<section class=hero><h1>Kitchen goods for life</h1>"
            f"<p>Made in small workshops and tested in our own homes.</p>{everything}</section>"
            f"<h2>Best sellers</h2><ul class=product-grid>{''.join(cards[::5])}</ul>{teasers[0]}"
        )
        self.add("/", "other", "Kitchen goods", home, data={"@type": "WebSite"})
