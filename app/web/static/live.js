// Keeps a page current. It asks the server for the page again and swaps the [data-live] parts that changed.
// A part with a value in data-live is swapped only when that value changes, so that a form keeps what is typed in it.
// Polling, unlike an event stream, does not use up a browser's six connections when many tabs are open.
import { fetchPart } from "./common.js";

const FOCUSABLE = "a[href], button, input, textarea, summary";
const version = (part) => part.dataset.live || part.outerHTML;
const versions = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, version(part)]));
const offline = Object.assign(document.createElement("p"), { className: "notice warn offline", role: "alert" });

function hasTyping(part) {
  return [...part.querySelectorAll("textarea")].some((field) => field.value !== field.defaultValue);
}

function swap(old, fresh) {
  versions.set(old.id, version(fresh));
  const focused = [...old.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
  for (const details of old.querySelectorAll("details[id][open]")) {
    fresh.querySelector(`#${details.id}`)?.setAttribute("open", "");
  }
  // The element itself stays, or a screen reader would not announce what changed in it.
  Object.assign(old.dataset, fresh.dataset);
  old.replaceChildren(...fresh.childNodes);
  if (!old.dataset.live) old.querySelectorAll(FOCUSABLE)[focused]?.focus({ preventScroll: true });
}

async function update(address) {
  const page = await fetchPart(address);
  for (const fresh of page.querySelectorAll("[data-live]")) {
    const old = document.getElementById(fresh.id);
    const isHeld = "keepTyping" in old.dataset && hasTyping(old);
    if (versions.get(fresh.id) !== version(fresh) && !isHeld) swap(old, fresh);
  }
  document.getElementById("waiting").replaceWith(page.querySelector("#waiting"));
}

const { dataset } = document.querySelector("[data-refresh]");
while (Number(dataset.refresh)) {
  await new Promise((resolve) => setTimeout(resolve, 1000 * dataset.refresh));
  if (document.hidden) continue;
  try {
    await update(dataset.address ?? location.href);
    offline.remove();
  } catch (error) {
    offline.textContent = error.message;
    if (!offline.isConnected) document.body.append(offline);
  }
}
