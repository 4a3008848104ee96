// The list of pages. Only one screenful is ever in the document, so its length does not matter.

const ROWS = 50;
const fields = byId("filters").elements;
const searchable = once(() => data.urls.map((url, page) => `${readable(url)} ${data.titles[page]}`.toLowerCase()));
const SHOWN = new Map([
  ["review", reviewOf],
  ["mistakes", (page) => data.mistake[page]],
  ["labelled", (page) => labelsOf(page).length],
  ["several labels", (page) => labelsOf(page).length > 1],
  ["corrected", (page) => correctionOf[page]],
]);
// Filters that only links set. Each is shown in words, since no field shows it.
const CHIPS = {
  group: (name) => (name === NONE ? "In no group" : `Group ${name}`),
  measured: (name) => `Measured in ${name}`,
  true: (name) => `Labelled ${name}`,
  predicted: (name) => `Predicted ${name}`,
  rival: (name, { both }) => (both ? `As in ${name}` : `Differs in ${name}`),
  both: (name) => `Both say ${name}`,
  first: (name) => `Scored ${name} here`,
  second: (name) => `Scored ${name} there`,
};
let listed = { pages: [], filters: {} };

const classScores = data.scores.map((text) => once(() => JSON.parse(text)));
// With `rank`, the scores for the chosen class; else each page's score for its own.
const rankedScores = (filters) => filters.rank && classScores[data.class.names.indexOf(filters.class)]?.();
const scoresFor = (filters) => rankedScores(filters) || data.score;

function siteTest(typed) {
  const [wanted, names] = [typed.trim().toLowerCase(), data.site.names.map((name) => name.toLowerCase())];
  const isExact = names.includes(wanted);
  const fits = names.map((name) => (isExact ? name === wanted : name.includes(wanted)));
  return (page) => fits[data.site.codes[page]];
}

function labelTest(wanted) {
  const fits = data.labels.names.map((labels) => (wanted === NONE ? !labels.length : labels.includes(wanted)));
  return (page) => fits[data.labels.codes[page]];
}

function searchTest(typed) {
  const [words, texts] = [typed.toLowerCase().split(/\s+/), searchable()];
  return (page) => words.every((word) => texts[page].includes(word));
}

// Each makes a test of pages from its value in the address.
function filterTests(filters) {
  const confusion = data.confusions.find(({ name }) => name === filters.measured);
  const rival = data.rivals.find(({ name }) => name === filters.rival);
  const scores = scoresFor(filters);
  return {
    site: siteTest,
    class: (name) => (rankedScores(filters) ? () => true : (page) => classOf(page) === name),
    show: (what) => SHOWN.get(what) ?? ((page) => reviewOf(page) === what),
    label: labelTest,
    least: (least) => (page) => (scores[page] ?? -Infinity) >= Number(least),
    group: (name) => (page) => (groupOf[page] ? valueOf(data.group, page) : NONE) === name,
    measured: () => (page) => confusion?.rows[page] >= 0,
    true: (name) => (page) => confusion?.names[confusion.rows[page]] === name,
    predicted: (name) => (page) => confusion?.names[confusion.columns[page]] === name,
    rival: () => (page) => rival?.codes[page] >= 0 && (valueOf(rival, page) === scoredClassOf(page)) === Boolean(filters.both),
    both: (name) => (page) => scoredClassOf(page) === name,
    first: (name) => (page) => scoredClassOf(page) === name,
    second: (name) => (page) => rival && valueOf(rival, page) === name,
    search: searchTest,
  };
}

function sortedBy(keys, pages) {
  return [...pages].sort((a, b) => (keys[a] < keys[b] ? -1 : keys[a] > keys[b] ? 1 : 0));
}

const byAddress = once(() => sortedBy(data.urls.map((url) => url.replace(/^\w+:\/\/(www\.)?/, "")), everyPage));

function inOrder(pages, filters) {
  const scores = scoresFor(filters);
  const key = new Map([
    ["title", (page) => (data.titles[page] || data.urls[page]).toLowerCase()],
    ["site", (page) => data.site.codes[page]],
    ["class", (page) => classOf(page).toLowerCase()],
    ["label", (page) => labelsOf(page).join().toLowerCase() || "\uffff"],
    ["lowest", (page) => scores[page] ?? -Infinity],
    ["highest", (page) => -(scores[page] ?? -Infinity)],
  ]).get(filters.order);
  return key ? sortedBy(everyPage.map(key), pages) : pages;
}

// A reason's quoted words are set off, as they are the page's own.
function reasonParts(reason) {
  return reason.split(/"([^"]+)"/).map((part, n) => (n % 2 ? element("q", part) : part));
}

function remarksOn(page) {
  const [scored, labels] = [scoredClassOf(page), labelsOf(page)];
  const others = data.rivals.filter((rival) => rival.codes[page] >= 0 && valueOf(rival, page) !== scored);
  return [
    ["done", correctionOf[page] && (classOf(page) === scored ? "confirmed" : `corrected from ${className(scored).toLowerCase()}`)],
    ["review", reviewOf(page)],
    [data.mistake[page] ? "mistake" : "", labels.length && `labelled ${labels.join(", ")}`],
    ...others.map((rival) => ["", `${rival.name}: ${className(valueOf(rival, page))}`]),
  ].filter(([, text]) => text);
}

// Only a certain page shows 100%.
function scoreText(score) {
  if (score === null) return "";
  return data.probabilities ? `${Math.min(Math.round(100 * score), score < 1 ? 99 : 100)}%` : score.toFixed(3);
}

function pageRow(page) {
  const row = fromTemplate("page-row", {
    ".address": { textContent: data.titles[page] ? readable(data.urls[page]).replace(/^https?:\/\//, "") : "" },
    ".change": { onclick: () => edit("page", page) },
    ".score": { textContent: scoreText(scoresFor(listed.filters)[page]) },
  });
  row.querySelector(".name").prepend(pageLink(page));
  row.querySelector(".why").append(...reasonParts(valueOf(data.why, page)));
  row.querySelector(".verdict").append(...remarksOn(page).map(([kind, text]) => element("small", text, { className: kind })));
  row.classList.toggle("overruled", classOf(page) !== scoredClassOf(page));
  return withClass(row, classOf(page));
}

function chip(name, filters) {
  // The others of a kind mean nothing without its first.
  const parts = { measured: ["true", "predicted"], rival: ["both", "first", "second"] }[name] ?? [];
  const without = Object.fromEntries([name, "from", ...parts].map((own) => [own, ""]));
  const href = pagesWhere({ ...filters, ...without });
  return element("a", CHIPS[name](filters[name], filters), { href, className: "chip", title: "Remove this filter" });
}

const fillFilters = filterForm(byId("filters"), "pages", showPages);
const screenOfPages = paging("pages", byId("page-tools"), ROWS, "page", showPages);

// After a correction only this is done, so that the row does not vanish from under the reader.
function showRows() {
  byId("rows").replaceChildren(...screenOfPages(listed.pages, listed.filters).map(pageRow));
}

function showPages(filters) {
  const names = [...classesInUse(), NONE];
  if (names.some((name, n) => fields.class[n + 1]?.value !== name)) {
    fields.class.replaceChildren(fields.class[0], ...names.map((name) => new Option(className(name), name)));
  }
  fillFilters(filters);
  const active = Object.entries(filterTests(filters)).filter(([name]) => filters[name]);
  const pages = active.reduce((left, [name, test]) => left.filter(test(filters[name])), byAddress());
  listed = { pages: inOrder(pages, filters), filters };
  byId("rank").hidden = !classScores[data.class.names.indexOf(filters.class)];
  byId("clear").hidden = !active.length;
  byId("chips").replaceChildren(...Object.keys(CHIPS).filter((name) => filters[name]).map((name) => chip(name, filters)));
  showRows();
}

// The columns of `classify`. A corrected page has what that would write for it.
function csvRow(page) {
  const isCorrected = Boolean(correctionOf[page]);
  const name = classOf(page);
  const ranked = rankedScores(listed.filters);
  return [
    ...[data.urls[page], siteOf(page), data.titles[page], name === NONE ? "" : name],
    ...[isCorrected ? 1 : data.score[page], reviewOf(page), isCorrected ? data.answered : valueOf(data.why, page)],
    valueOf(data.group, page),
    ...(hasLabels ? [labelsOf(page).join(", ")] : []),
    ...(ranked ? [ranked[page]] : []),
  ];
}

byId("download-pages").addEventListener("click", () => {
  const header = ["url", "site", "title", "class", "score", "review", "why", "group"];
  if (hasLabels) header.push("given_label");
  if (rankedScores(listed.filters)) header.push(`score for ${listed.filters.class}`);
  downloadCsv("pages.csv", [header, ...listed.pages.map(csvRow)]);
});
byId("site-names").append(...sites.slice(0, 1000).map(([site]) => new Option(site)));
fields.label?.append(...[...new Set(data.labels.names.flat())].sort().map((name) => new Option(name, name)));
fields.show.append(
  ...data.review.names.filter(Boolean).map((name) => new Option(REVIEWS.get(name)?.[0] ?? name, name)),
  ...(hasLabels ? [new Option("Mistakes", "mistakes"), new Option("Labelled", "labelled")] : []),
  new Option("Corrected", "corrected"),
);
