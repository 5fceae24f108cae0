// A wiki page: a statement's quote opens beside it. Without this script, the same links load the whole page with it.
import { fetchPart, isTyping, message } from "./common.js";

const article = document.querySelector("article[data-page]");
const panel = document.getElementById("evidence");
const citations = [...article.querySelectorAll("a.cite")];
let current = citations.find((link) => location.search && link.search === location.search);

function select(link) {
  current = link;
  article.querySelector(".selected")?.classList.remove("selected");
  link?.closest(".statement")?.classList.add("selected");
}

function centreQuote() {
  const capture = panel.querySelector(".capture");
  const marks = [...panel.querySelectorAll(".capture mark")].map((mark) => mark.getBoundingClientRect());
  if (!marks.length) return;
  const spare = Math.max(24, (capture.clientHeight - (marks.at(-1).bottom - marks[0].top)) / 2);
  capture.scrollTop += marks[0].top - capture.getBoundingClientRect().top - spare;
}

panel.addEventListener("load", centreQuote, true); // a PDF's page takes its room only once it has come

async function open(link) {
  select(link);
  history.replaceState(null, "", link.href);
  const slow = setTimeout(() => panel.replaceChildren(message("Opening the capture…", "notice loading")), 300);
  const shown = await fetchPart(`/evidence/${article.dataset.page}${link.search}`).then(
    (part) => part.firstElementChild,
    (error) => message(error.message, "notice bad"),
  );
  clearTimeout(slow);
  if (current !== link) return;
  panel.replaceChildren(shown);
  centreQuote();
  (link.closest(".statement") ?? link).scrollIntoView({ block: "nearest" });
}

function close() {
  current?.focus({ preventScroll: true });
  select(undefined);
  panel.replaceChildren();
  history.replaceState(null, "", location.pathname);
}

function citationAt(target) {
  if (target.closest("a")) return target.closest("a.cite");
  if (!getSelection().isCollapsed) return null; // the reader is copying text
  return (target.closest(".statement") ?? target.closest("li[id]"))?.querySelector("a.cite");
}

document.addEventListener("click", (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  const link = citationAt(event.target);
  if (!link && !event.target.closest("[data-close]")) return;
  event.preventDefault();
  if (link) open(link);
  else close();
});

document.addEventListener("keydown", (event) => {
  if (isTyping(event)) return;
  const step = { j: 1, k: -1 }[event.key];
  const next = step && citations[citations.indexOf(current) + step];
  if (next) {
    next.focus({ preventScroll: true });
    open(next);
  } else if (event.key === "Escape") close();
  else if (event.key === "s") panel.querySelector(".capture")?.focus();
});

select(current);
centreQuote();
(current?.closest(".statement") ?? current)?.scrollIntoView({ block: "center" });
