// Comforts for every page: local times, keyboard shortcuts, and forms that show that they are being sent.

export function localiseTimes(root) {
  const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  for (const time of root.querySelectorAll("time[datetime]")) time.textContent = format.format(new Date(time.dateTime));
}

// A part of a page from the server, which has escaped everything in it.
export async function fetchPart(address) {
  const reply = await fetch(address, { headers: { Accept: "text/html" } });
  if (reply.redirected) throw new Error("Your session has ended. Reload the page to sign in.");
  const part = new DOMParser().parseFromString(await reply.text(), "text/html").body;
  if (!reply.ok) throw new Error(part.querySelector("[role=alert]")?.textContent ?? "Reload the page to try again.");
  localiseTimes(part);
  return part;
}

export function isTyping(event) {
  return event.target.matches("input, textarea, select") || event.ctrlKey || event.metaKey || event.altKey;
}

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !isTyping(event)) {
    event.preventDefault();
    document.getElementById("find")?.focus();
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.target.form?.requestSubmit(event.target.form.querySelector("button.primary"));
  }
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (event.target.querySelector("[aria-busy=true]") || (question && !confirm(question))) event.preventDefault();
  else event.submitter?.setAttribute("aria-busy", "true");
});

// Going back can restore a page as it was left.
addEventListener("pageshow", () => {
  for (const button of document.querySelectorAll("button[aria-busy]")) button.removeAttribute("aria-busy");
});

for (const button of document.querySelectorAll("[data-back]")) {
  button.hidden = history.length < 2;
  button.addEventListener("click", () => history.back());
}
localiseTimes(document);
