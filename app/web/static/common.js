// Comforts for every page: local times, keyboard shortcuts, and forms that show that they are being sent.

function localiseTimes(root) {
  const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  for (const time of root.querySelectorAll("time[datetime]")) time.textContent = format.format(new Date(time.dateTime));
}

const parse = (html) => new DOMParser().parseFromString(html, "text/html").body;

// The reply's text, or an error whose message says what to do.
export async function request(address, options = {}) {
  const reply = await fetch(address, { headers: { Accept: "text/html" }, ...options }).catch(() => {
    throw new Error("The server does not answer. Check that `sourcebook serve` is running; nothing is lost.");
  });
  if (reply.redirected || reply.status === 401) throw new Error("Your session has ended. Reload the page to sign in.");
  const text = await reply.text();
  if (reply.ok) return text;
  throw new Error(parse(text).querySelector("[role=alert]")?.textContent ?? "That failed. Reload the page to try again.");
}

// HTML from the server, which has escaped everything in it.
export async function fetchPart(address) {
  const part = parse(await request(address));
  for (const fallback of part.querySelectorAll("noscript")) fallback.remove(); // DOMParser takes scripts to be off
  localiseTimes(part);
  return part;
}

export function message(text, className) {
  return Object.assign(document.createElement("p"), { textContent: text, className, role: "status" });
}

export function isTyping(event) {
  return event.target.matches("input, textarea, select") || event.ctrlKey || event.metaKey || event.altKey;
}

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !isTyping(event)) {
    event.preventDefault();
    document.getElementById("find")?.focus();
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    const { form } = event.target;
    // Where several verdicts stand side by side, none is the default.
    const defaults = ["[data-takes-text]", "button.primary", ".actions > button:only-child"];
    const button = defaults.map((kind) => form?.querySelector(kind)).find(Boolean);
    if (button) form.requestSubmit(button);
  }
});

document.addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  const question = event.submitter?.dataset.confirm;
  if (event.target.querySelector("[aria-busy=true]") || (question && !confirm(question))) event.preventDefault();
  else event.submitter?.setAttribute("aria-busy", "true");
});

// Going back can restore a page as it was left, even after signing out.
addEventListener("pageshow", (event) => {
  if (event.persisted && "signedIn" in document.body.dataset) {
    document.body.hidden = true;
    location.reload();
  }
  for (const button of document.querySelectorAll("button[aria-busy]")) button.removeAttribute("aria-busy");
});

// Signing out in one tab empties the others too.
const signOuts = new BroadcastChannel("sign-out");
document.getElementById("sign-out")?.addEventListener("submit", () => signOuts.postMessage(null));
signOuts.addEventListener("message", () => {
  document.body.hidden = true;
  sessionStorage.clear();
  location.replace(`/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}`);
});

for (const button of document.querySelectorAll("[data-back]")) {
  button.hidden = history.length < 2;
  button.addEventListener("click", () => history.back());
}
localiseTimes(document);
