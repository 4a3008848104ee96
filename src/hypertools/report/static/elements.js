// Making elements. Text from pages is only ever set as text.

const byId = (id) => document.getElementById(id);
const figure = (number) => number.toLocaleString("en");
const counted = (number, thing) => `${figure(number)} ${thing}${number === 1 ? "" : "s"}`;
const className = (name) => (name === NONE ? "No class" : name);
const COLOURS = 10;

function element(name, textContent, properties = {}) {
  return Object.assign(document.createElement(name), { textContent }, properties);
}

// A copy of a template. `parts` maps selectors to the properties to set there.
function fromTemplate(id, parts = {}) {
  const copy = byId(id).content.firstElementChild.cloneNode(true);
  for (const [selector, properties] of Object.entries(parts)) {
    Object.assign(copy.querySelector(selector), properties);
  }
  return copy;
}

// Only a web address becomes a link; any other scheme could run code or open a local file.
function pageLink(page, title = data.titles[page]) {
  const url = data.urls[page];
  const text = title || url;
  return /^https?:\/\//i.test(url) ? element("a", text, { href: url, title: url }) : element("span", text);
}

function colourOf(name) {
  const number = data.class.names.indexOf(name);
  return name === NONE ? "colour-none" : number < 0 ? "colour-new" : `colour${number % COLOURS}`;
}

// Names a class in the element's part that is meant for one.
function withClass(parent, name) {
  const part = parent.querySelector(".class");
  part.textContent = className(name);
  part.classList.add(colourOf(name));
  return parent;
}

// Draws something again, and gives the keyboard back to the button in the same place.
function keepingFocus(container, draw) {
  const place = [...container.querySelectorAll("button")].indexOf(document.activeElement);
  draw();
  container.querySelectorAll("button")[place]?.focus({ preventScroll: true });
}
