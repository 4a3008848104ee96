// What each site is made of: its classes, their groups, and what needs a look.

const SITES_AT_ONCE = 10;
const GROUPS_AT_FIRST = 3;
const MORE_GROUPS = 50;
const EXAMPLES = 3;
// For each `review`: its name as a filter, and what it means.
const REVIEWS = new Map([
  ["unsure", ["Unsure", "where the model is unsure"]],
  ["unfamiliar site", ["Unfamiliar site", "on a site unlike those that the model learned from: confirm or change a few groups"]],
  ["no text", ["No text", "with no text"]],
]);
const sites = largestFirst(grouped(everyPage, siteOf));
const shownGroups = new Map(); // how many, where the reader has asked for more

function attention(pages, site) {
  const row = (count, show, says) =>
    fromTemplate("attention", {
      a: { textContent: counted(count, "page"), href: pagesWhere({ site, show }) },
      span: { textContent: says },
    });
  const reviews = largestFirst(grouped(pages.filter(reviewOf), reviewOf));
  const rows = reviews.map(([review, own]) => row(own.length, review, REVIEWS.get(review)?.[1] ?? review));
  const mistakes = pages.filter((page) => data.mistake[page]).length;
  if (mistakes) rows.push(row(mistakes, "mistakes", "where the label says otherwise"));
  return rows.length ? [element("li", "Needs a look", { className: "heading" }), ...rows] : [];
}

function groupRow(site, name, group, pages, hasGroups) {
  const size = group && group.length > pages.length ? `${figure(pages.length)} of ${counted(group.length, "page")}` : counted(pages.length, "page");
  const row = fromTemplate("group-row", {
    ".pattern": group ? { textContent: patternOf(pages[0]) } : { textContent: "In no group", className: "pattern loose", hidden: !hasGroups },
    ".size": {
      textContent: size,
      href: pagesWhere({ site, class: name, group: group ? valueOf(data.group, pages[0]) : NONE }),
      hidden: !hasGroups,
    },
    button: group ? { onclick: () => edit("group", pages[0]), ariaLabel: `Change the class of ${patternOf(pages[0])}` } : { hidden: true },
  });
  const count = Math.min(EXAMPLES, pages.length);
  const examples = Array.from({ length: count }, (_, n) => pages[Math.floor((n * pages.length) / count)]);
  // Some sites give all their pages one title.
  const titles = examples.map((page) => data.titles[page]);
  const isTelling = (title) => title && titles.indexOf(title) === titles.lastIndexOf(title);
  const path = (page) => readable(data.urls[page]).replace(/^\w+:\/\/[^/]*/, "");
  row.querySelector(".examples").append(...examples.map((page, n) => pageLink(page, isTelling(titles[n]) ? titles[n] : path(page))));
  return row;
}

function classTotal(site, name, pages) {
  const total = withClass(fromTemplate("class-total", { b: { textContent: figure(pages.length) } }), name);
  return Object.assign(total, { href: pagesWhere({ site, class: name }) });
}

function classRow(site, name, pages) {
  const byGroup = grouped(pages, (page) => groupOf[page]);
  const groups = largestFirst(byGroup).filter(([group]) => group);
  const key = JSON.stringify([site, name]);
  const most = shownGroups.get(key) ?? GROUPS_AT_FIRST;
  const rest = groups.slice(most);
  const onclick = () => {
    shownGroups.set(key, most + MORE_GROUPS);
    keepingFocus(byId("site-list"), () => row.replaceWith(classRow(site, name, pages)));
  };
  const textContent = `${counted(rest.length, "more group")}, with ${counted(rest.flatMap(([, own]) => own).length, "page")}`;
  const row = fromTemplate("class-row", { ".more": { textContent, onclick, hidden: !rest.length } });
  const shown = [...groups.slice(0, most), ...(byGroup.has(undefined) ? [[undefined, byGroup.get(undefined)]] : [])];
  row.querySelector(".class-head").append(classTotal(site, name, pages));
  row.querySelector(".groups").append(...shown.map(([group, own]) => groupRow(site, name, group, own, groups.length > 0)));
  return row;
}

// The card of one site or, without one, of all.
function siteCard(site, pages) {
  const card = fromTemplate("site-card", {
    h2: { textContent: site ?? `All ${counted(sites.length, "site")}` },
    ".total": { textContent: counted(pages.length, "page"), href: pagesWhere({ site }) },
  });
  card.querySelector(".attention").append(...attention(pages, site));
  card.classList.toggle("totals", site === undefined);
  for (const [name, own] of largestFirst(grouped(pages, classOf))) {
    const part = element("span", "", { className: colourOf(name), title: `${className(name)}: ${figure(own.length)}` });
    part.style.flexGrow = own.length;
    card.querySelector(".bar").append(part);
    card.querySelector(".classes").append((site === undefined ? classTotal : classRow)(site, name, own));
  }
  return card;
}

const fillSiteFilter = filterForm(byId("site-filter"), "sites", showSites);
const screenOfSites = paging("sites", byId("site-tools"), SITES_AT_ONCE, "site", showSites);

function showSites(filters) {
  fillSiteFilter(filters);
  const typed = (filters.search ?? "").trim().toLowerCase();
  const shown = screenOfSites(sites.filter(([site]) => site.toLowerCase().includes(typed)), filters);
  byId("site-tools").hidden = sites.length <= SITES_AT_ONCE && !typed;
  byId("all-sites").replaceChildren(...(sites.length > 2 ? [siteCard(undefined, everyPage)] : []));
  byId("site-list").replaceChildren(...shown.map(([site, pages]) => siteCard(site, pages)));
}
