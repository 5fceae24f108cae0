// The plan editor: add, raise and remove questions. It listens on the document, since the editor can arrive later.

// An edited plan is saved and shown again before it can be approved, so only that button remains.
function markEdited(form) {
  if (!form?.elements.editing) return;
  const [goOn, save] = form.querySelectorAll(".actions > button[name=action]");
  goOn.hidden = true;
  goOn.classList.remove("primary");
  save.classList.add("primary");
}

const edits = {
  add(button) {
    const list = button.form.querySelector(".questions");
    list.append(button.form.querySelector("template").content.cloneNode(true));
    list.lastElementChild.querySelector("textarea").focus();
  },
  raise(button) {
    const row = button.closest("li");
    const above = [...row.parentNode.querySelectorAll(":scope > li:not([hidden])")];
    above[above.indexOf(row) - 1]?.before(row);
    button.focus();
  },
  remove(button) {
    const row = button.closest("li");
    row.querySelector("textarea").value = ""; // still sent, so that the server frees those that waited for it
    row.hidden = true;
    button.form.querySelector("[data-question=add]").focus();
  },
};

document.addEventListener("input", (event) => markEdited(event.target.form));
document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-question]");
  if (!button) return;
  edits[button.dataset.question](button);
  markEdited(button.form);
});
