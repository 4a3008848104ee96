// Showing the view that the address names.

const views = [...document.querySelectorAll("[data-view]")];
const DRAW = { sites: showSites, pages: showPages, corrections: showCorrections };
let currentView;

function route() {
  const { view, filters } = address();
  currentView = views.find((section) => section.dataset.view === view) ?? views[0];
  for (const section of views) section.hidden = section !== currentView;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${currentView.dataset.view}` ? "page" : null;
  }
  editor.close();
  DRAW[currentView.dataset.view]?.(filters);
  scrollTo(0, history.state?.top ?? 0);
}

addEventListener("hashchange", () => {
  route();
  currentView.focus({ preventScroll: true });
});
addEventListener("corrected", () => {
  const { view } = currentView.dataset;
  keepingFocus(currentView, () => (view === "pages" ? showRows : DRAW[view])?.(address().filters));
});
addEventListener("click", ({ target }) => target.closest("a[href]") && rememberScroll());
addEventListener("beforeunload", rememberScroll);

history.scrollRestoration = "manual";
for (const name of document.querySelectorAll("[data-class]")) name.classList.add(colourOf(name.dataset.class));
loadCorrections();
byId("waiting").remove();
route();
