// The address holds the view, its filters and its order: #pages?site=a.example&order=title

function address() {
  const [view, query = ""] = location.hash.slice(1).split(/\?(.*)/s);
  return { view, filters: Object.fromEntries([...new URLSearchParams(query)].filter(([, value]) => value)) };
}

function addressOf(view, filters) {
  const query = String(new URLSearchParams(Object.entries(filters).filter(([, value]) => value)));
  return `#${view}${query && "?"}${query}`;
}

const pagesWhere = (filters) => addressOf("pages", filters);

// So that going back returns to the same place on the screen.
function rememberScroll() {
  history.replaceState({ ...history.state, top: scrollY }, "");
}

// The letters that are typed into one field make a single step of the history.
function changeFilters(view, changes, typedInto) {
  const target = addressOf(view, { ...address().filters, from: "", ...changes });
  const goesOn = typedInto && history.state?.typedInto === typedInto;
  if (!goesOn) rememberScroll();
  history[goesOn ? "replaceState" : "pushState"]({ typedInto }, "", target);
}

// A form whose fields are filters of the address. Returns what fills them from it.
function filterForm(form, view, draw) {
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", ({ target }) => {
    const isBox = target.type === "checkbox";
    const value = isBox && !target.checked ? "" : target.value;
    changeFilters(view, { [target.name]: value }, target.matches("input") && !isBox && target.name);
    draw(address().filters);
  });
  return (filters) => {
    for (const field of form.elements) {
      const value = filters[field.name] ?? "";
      if (field.type === "checkbox") field.checked = Boolean(value);
      // Setting a field to what it says already would lose a half-typed number.
      else if (field.value !== value) {
        field.value = value;
        if (field.selectedIndex < 0) field.add(new Option(value, value, false, true));
      }
    }
  };
}

// Previous and Next for a list under `tools`. Returns what picks and announces a screenful.
function paging(view, tools, size, things, draw) {
  const buttons = tools.closest("section").querySelectorAll("[data-step]");
  let first = 0;
  for (const button of buttons) {
    button.addEventListener("click", () => {
      const from = first + size * button.dataset.step;
      changeFilters(view, { from: from ? from + 1 : "" });
      draw(address().filters);
      if (button.disabled || !tools.contains(button)) tools.focus({ preventScroll: true });
      tools.scrollIntoView();
    });
  }
  return (items, filters) => {
    const last = Math.max(0, items.length - 1);
    first = Math.floor(Math.min(Math.max(0, parseInt(filters.from) - 1 || 0), last) / size) * size;
    const shown = items.slice(first, first + size);
    const range = items.length > size ? `${figure(first + 1)} to ${figure(first + shown.length)} of ` : "";
    tools.querySelector(".range").textContent = items.length ? range + counted(items.length, things) : `No ${things} fits`;
    for (const button of buttons) {
      button.disabled = button.dataset.step < 0 ? first === 0 : first + size > last;
      button.parentNode.hidden = items.length <= size;
    }
    return shown;
  };
}
