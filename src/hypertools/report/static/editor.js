// The dialog in which the class of a page or of its group is changed or confirmed.

const editor = byId("editor");
const editorForm = editor.querySelector("form");
let editedPage;

const chosenScope = () => editorForm.elements.scope.value;

function offerUndo() {
  const isPage = chosenScope() === "page";
  byId("undo").hidden = !(isPage ? corrections.page.has(data.urls[editedPage]) : groupCorrections.has(groupOf[editedPage]));
}

function edit(scope, page) {
  editedPage = page;
  const names = new Set([...classesInUse(), ...data.labels.names.flat()]);
  const choices = [...names].map((name) =>
    withClass(fromTemplate("class-choice", { input: { value: name, checked: name === classOf(page) } }), name),
  );
  byId("class-choices").replaceChildren(byId("class-choices").firstElementChild, ...choices);
  byId("edited").textContent = scope === "group" ? valueOf(data.group, page) : data.titles[page] || data.urls[page];
  byId("scopes").hidden = !groupOf[page];
  byId("for-page").hidden = scope === "group";
  if (groupOf[page]) byId("for-group").textContent = `All ${counted(groupOf[page].length, "page")} of the group ${patternOf(page)}`;
  editorForm.elements.scope.value = scope;
  editorForm.elements.other.value = "";
  offerUndo();
  editor.showModal();
  editor.querySelector(":checked[name=class]")?.focus();
}

function finishEditing(name) {
  // Whoever corrects the group from a page means that page too.
  if (name && !byId("for-page").hidden) setCorrection("page", editedPage);
  setCorrection(chosenScope(), editedPage, name);
  editor.close();
  saveCorrections();
}

editorForm.addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = editorForm.elements.other.value.replace(/[\s\p{Cc}]+/gu, " ").trim();
  const known = classesInUse().find((name) => name.toLowerCase() === typed.toLowerCase());
  const name = known ?? (typed || new FormData(editorForm).get("class"));
  if (name && name !== NONE) finishEditing(name);
  else editorForm.elements.other.focus();
});
// A class is either picked or typed.
editorForm.addEventListener("input", ({ target }) => {
  if (target.name === "class") editorForm.elements.other.value = "";
  if (target.name === "other") for (const choice of editor.querySelectorAll("[name=class]")) choice.checked = false;
  offerUndo();
});
byId("undo").addEventListener("click", () => finishEditing());
byId("cancel").addEventListener("click", () => editor.close());
