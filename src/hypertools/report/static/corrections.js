// A reader's corrections. The browser keeps them by URL, so they outlive the report being written
// again or moved. A group's is kept under one of its pages, and a page's own goes before it.

const STORE = "hypertools corrections";
const corrections = { page: new Map(), group: new Map() }; // from a URL to a class
let correctionOf = []; // for each page, the class that it was given, if any
let groupCorrections = new Map(); // from a group of this report to its class

const classOf = (page) => correctionOf[page] ?? scoredClassOf(page);
const reviewOf = (page) => (correctionOf[page] ? "" : valueOf(data.review, page));
const classesInUse = () => [...new Set([...data.class.names, ...Object.values(correctionOf)])].filter((name) => name !== NONE);
const pageAt = once(() => new Map(data.urls.map((url, page) => [url, page])));

// The stored corrections of one scope that name a page of this report.
function correctionsHere(scope) {
  return [...corrections[scope]].map(([url, name]) => [pageAt().get(url), name]).filter(([page]) => page !== undefined);
}

function applyCorrections() {
  correctionOf = [];
  groupCorrections = new Map(correctionsHere("group").filter(([page]) => groupOf[page]).map(([page, name]) => [groupOf[page], name]));
  for (const [group, name] of groupCorrections) for (const page of group) correctionOf[page] = name;
  for (const [page, name] of correctionsHere("page")) correctionOf[page] = name;
  const count = groupCorrections.size + correctionsHere("page").length;
  Object.assign(byId("correction-count"), { textContent: figure(count), hidden: !count });
}

function loadCorrections() {
  try {
    const stored = JSON.parse(localStorage.getItem(STORE)) ?? {};
    Object.assign(corrections, { page: new Map(stored.page), group: new Map(stored.group) });
  } catch {
    // Storage is forbidden here. Saving says so, once there is something to lose.
  }
  applyCorrections();
}

function saveCorrections() {
  try {
    localStorage.setItem(STORE, JSON.stringify({ page: [...corrections.page], group: [...corrections.group] }));
    byId("unsaved").hidden = true;
  } catch {
    byId("unsaved").hidden = false;
  }
  applyCorrections();
  dispatchEvent(new Event("corrected"));
}

// Without a name, the correction is removed.
function setCorrection(scope, page, name) {
  const pages = scope === "group" ? groupOf[page] : [page];
  for (const own of pages) corrections[scope].delete(data.urls[own]);
  if (name) corrections[scope].set(data.urls[pages[0]], name);
}

// A group's row also labels the page that it names, so that must have no correction of its own.
function labelRows() {
  const ofGroups = [...groupCorrections].flatMap(([group, name]) => {
    const page = group.find((own) => !corrections.page.has(data.urls[own]));
    return page === undefined ? [] : [[data.urls[page], name, "group"]];
  });
  const ofPages = correctionsHere("page").map(([page, name]) => [data.urls[page], name, ""]);
  return [["url", "label", "scope"], ...ofGroups, ...ofPages];
}

const listedCorrections = () => [
  ...[...groupCorrections].map(([group, name]) => ["group", group[0], name]),
  ...correctionsHere("page").map(([page, name]) => ["page", page, name]),
];

function correctionRow([scope, page, name]) {
  const isGroup = scope === "group";
  const onclick = () => {
    setCorrection(scope, page);
    saveCorrections();
  };
  const row = fromTemplate("correction-row", {
    ".address": { textContent: isGroup ? `A group of ${counted(groupOf[page].length, "page")}` : data.urls[page] },
    button: { onclick },
  });
  const pattern = valueOf(data.group, page);
  const href = pagesWhere({ site: siteOf(page), group: pattern });
  row.querySelector(".name").prepend(isGroup ? element("a", pattern, { href }) : pageLink(page));
  return withClass(row, name);
}

function showCorrections() {
  const rows = listedCorrections().map(correctionRow);
  byId("no-corrections").hidden = rows.length > 0;
  byId("some-corrections").hidden = !rows.length;
  byId("correction-list").replaceChildren(...rows);
}

byId("download-corrections").addEventListener("click", () => downloadCsv("corrections.csv", labelRows()));
byId("remove-corrections").addEventListener("click", () => {
  if (!confirm("Remove all corrections of this report?")) return;
  for (const [scope, page] of listedCorrections()) setCorrection(scope, page);
  saveCorrections();
});
// Another tab has saved some.
addEventListener("storage", () => {
  loadCorrections();
  dispatchEvent(new Event("corrected"));
});
