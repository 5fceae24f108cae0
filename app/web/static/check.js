// A file that is dropped anywhere on the page becomes the document to check.
const form = document.getElementById("check-form");
const { text, file: chooser } = form.elements;

// Said here, so that a document too large even to send is still in the form.
form.addEventListener("submit", (event) => {
  if (new Blob([text.value, ...chooser.files]).size <= form.dataset.maxBytes) return;
  event.preventDefault();
  Object.assign(document.getElementById("check-problem"), { textContent: form.dataset.tooLarge, hidden: false });
});

for (const kind of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.toggle("dropping", kind === "dragover");
    if (kind !== "drop") return;
    const first = new DataTransfer();
    first.items.add(event.dataTransfer.files[0]);
    chooser.files = first.files;
  });
}
