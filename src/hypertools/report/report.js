"use strict";
// The table of pages. Only one screenful is ever in the document, so its size does not matter.
const ROWS = 50;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const hasLabels = data.labels.some(Boolean);
const searchable = data.urls.map((url, page) => `${url} ${data.titles[page]}`.toLowerCase());
const state = { sort: "score", descending: true, first: 0, pages: [] };

const chosenClass = () => (byId("class").value === "" ? null : Number(byId("class").value));
const bestScore = data.decided.map((decided, page) =>
  decided >= 0 ? data.scores[decided][page] : Math.max(...data.scores.map((s) => s[page] ?? -Infinity)),
);
const scores = () => (chosenClass() === null ? bestScore : data.scores[chosenClass()]);

function sortKey() {
  const score = scores();
  return {
    page: (page) => data.urls[page],
    site: (page) => data.site[page],
    class: (page) => data.decided[page],
    score: (page) => score[page] ?? -Infinity,
    label: (page) => data.labels[data.label[page]],
  }[state.sort];
}

function select() {
  const typed = byId("site").value.trim().toLowerCase();
  const names = data.sites.map((site) => site.toLowerCase());
  const exact = typed !== "" && names.includes(typed);
  const siteFits = names.map((name) => (exact ? name === typed : name.includes(typed)));
  const wanted = byId("predicted").checked ? chosenClass() : null;
  const least = byId("least").value === "" ? -Infinity : Number(byId("least").value);
  const text = byId("search").value.trim().toLowerCase();
  const [score, key, sign] = [scores(), sortKey(), state.descending ? -1 : 1];
  state.pages = [...data.urls.keys()]
    .filter(
      (page) =>
        siteFits[data.site[page]] &&
        (wanted === null || data.decided[page] === wanted) &&
        (score[page] ?? -Infinity) >= least &&
        searchable[page].includes(text),
    )
    .sort((a, b) => sign * (key(a) < key(b) ? -1 : key(a) > key(b) ? 1 : 0));
  byId("predicted").disabled = chosenClass() === null;
  show(0);
}

function element(name, text, className = "") {
  return Object.assign(document.createElement(name), { textContent: text, className });
}

function row(page) {
  const url = data.urls[page];
  const isWeb = /^https?:\/\//i.test(url);
  const name = element(isWeb ? "a" : "span", data.titles[page] || url);
  if (isWeb) Object.assign(name, { href: url, rel: "noopener noreferrer" });
  const first = element("td", "");
  first.append(name, element("small", data.titles[page] ? url : ""));
  const cells = [
    first,
    element("td", data.sites[data.site[page]]),
    element("td", data.classes[data.decided[page]] ?? "(none)"),
    element("td", scores()[page]?.toFixed(3) ?? "", "number"),
  ];
  if (hasLabels) cells.push(element("td", data.labels[data.label[page]]));
  const line = element("tr", "");
  line.append(...cells);
  return line;
}

function show(first) {
  const shown = state.pages.slice(first, first + ROWS);
  const [from, to, all] = [first + 1, first + shown.length, state.pages.length].map((n) => n.toLocaleString("en"));
  state.first = first;
  byId("rows").replaceChildren(...shown.map(row));
  byId("count").textContent = shown.length ? `${from} to ${to} of ${all}` : "No page fits.";
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + ROWS >= state.pages.length;
  for (const button of document.querySelectorAll("[data-sort]")) {
    const direction = state.descending ? "descending" : "ascending";
    button.parentNode.ariaSort = button.dataset.sort === state.sort ? direction : "none";
  }
}

byId("site-names").append(...data.sites.slice(0, 1000).map((site) => new Option(site)));
byId("class").append(...data.classes.map((name, number) => new Option(name, number)));
byId("label-heading").hidden = !hasLabels;
byId("filters").addEventListener("input", select);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("previous").addEventListener("click", () => show(state.first - ROWS));
byId("next").addEventListener("click", () => show(state.first + ROWS));
for (const button of document.querySelectorAll("[data-sort]")) {
  button.addEventListener("click", () => {
    const column = button.dataset.sort;
    state.descending = column === state.sort ? !state.descending : column === "score";
    state.sort = column;
    select();
  });
}
select();
