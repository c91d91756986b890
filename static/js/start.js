// One film at a time. An answer always goes to the film on screen, and the next is dealt at once from a deck
// in hand. The server's news replaces the deck and the preview, but never the film on screen.

import { Saver } from "./saver.js";
import { rate } from "./stars.js";

const CHOSEN_MS = 180;
const DOUBLE_CLICK_MS = 250;
const TIMEOUT_MS = 15_000;
const UNSEEN = "unseen";
const byId = (id) => document.getElementById(id);
const [start, slot, undoButton, toast] = ["start", "question", "undo", "start-trouble"].map(byId);
const words = start.dataset;
const form = start.querySelector("form");
const unseen = new Saver(words.unseenApi, `${byId("save-status").dataset.user}-unseen`, reportUnseen);
const answers = []; // { card, value }, oldest first
const deckOf = (page) => [...page.getElementById("deck").content.children];
const itemOf = (card) => Number(card.dataset.item);
let deck = deckOf(document);
let exhausted = !deck.length;
let stale = false;
let dealtAt = -Infinity;
let newest = 0;

function answer(button) {
  const card = slot.firstElementChild;
  if (!itemOf(card)) return;
  const { value } = button;
  answers.push({ card, value });
  save(card, value, false);
  const news = { film: card.querySelector("h2").textContent, stars: value };
  tell((value === UNSEEN ? words.skipped : words.gave).replace(/{(film|stars)}/g, (_, name) => news[name]));
  button.classList.add("chosen");
  setTimeout(() => button.classList.remove("chosen"), CHOSEN_MS);
  deal();
}

function undo() {
  const { card, value } = answers.pop();
  save(card, value, true);
  if (itemOf(slot.firstElementChild)) deck.unshift(slot.firstElementChild);
  tell(words.undone);
  show(card);
}

function save(card, value, undoing) {
  if (value === UNSEEN) unseen.save(itemOf(card), undoing ? null : true);
  else rate(itemOf(card), undoing ? null : Number(value));
}

function deal() {
  const answered = new Set(answers.map(({ card }) => itemOf(card)));
  const next = deck.find((card) => !answered.has(itemOf(card)));
  show(next ?? byId(exhausted ? "no-question" : "waiting").content.firstElementChild.cloneNode(true));
}

function show(card) {
  card.classList.add("dealt");
  slot.replaceChildren(card);
  form.querySelector("fieldset").disabled = !itemOf(card);
  dealtAt = performance.now();
}

function tell(news) {
  const rated = Number(words.rated) + answers.filter(({ value }) => value !== UNSEEN).length;
  form.querySelector("[role=status]").textContent = news;
  undoButton.disabled = !answers.length;
  start.querySelector("[data-count]").textContent = rated;
  start.querySelectorAll(".steps i").forEach((step, index) => step.classList.toggle("done", index < rated));
  start.classList.toggle("reached", rated >= Number(words.goal));
}

async function refresh() {
  const turn = ++newest;
  const page = await fetch(form.action, { redirect: "error", signal: AbortSignal.timeout(TIMEOUT_MS) })
    .then((response) => response.text())
    .then((html) => new DOMParser().parseFromString(html, "text/html"))
    .catch(() => null);
  if (turn !== newest) return;
  stale = !page?.getElementById("deck");
  showTrouble();
  if (stale) return;
  deck = deckOf(page);
  exhausted = !deck.length;
  if (!itemOf(slot.firstElementChild)) deal();
  byId("so-far-title").textContent = page.getElementById("so-far-title").textContent;
  showPreview([...page.getElementById("preview").children]);
}

// Films that stay slide to their new places, and arrivals fade in.
function showPreview(rows) {
  const before = rows.map((row) => byId(row.id)?.getBoundingClientRect());
  byId("preview").replaceChildren(...rows);
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  rows.forEach((row, index) => {
    const [was, now] = [before[index], row.getBoundingClientRect()];
    const from = was ? { translate: `${was.x - now.x}px ${was.y - now.y}px` } : { opacity: 0 };
    row.animate([{ ...from, offset: 0 }], { duration: 350, easing: "ease-out" });
  });
}

function reportUnseen(item, value, state) {
  showTrouble();
  if (state === "saved") refresh();
}

function showTrouble() {
  const message = toast.querySelector("p");
  toast.hidden = !(unseen.trouble || stale);
  message.textContent = toast.hidden ? "" : message.dataset[unseen.trouble ? "unsaved" : "stale"];
}

form.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button || (button === undoButton && !answers.length)) return; // an earlier page's answer: the form posts
  event.preventDefault();
  if (button === undoButton) undo();
  // The second half of a double click would answer for a film that they have not read.
  else if (event.detail < 2 || performance.now() - dealtAt > DOUBLE_CLICK_MS) answer(button);
});

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input")) return;
  if (event.repeat && event.key === "Enter" && form.contains(event.target)) event.preventDefault();
  const button = form.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key?.toUpperCase())}"]`);
  if (!button) return;
  event.preventDefault();
  if (!event.repeat) button.click();
});

document.addEventListener("click", ({ target }) => {
  if (!target.matches(".toast button")) return;
  unseen.retry();
  if (stale) refresh();
});

document.addEventListener("rating:saved", () => {
  unseen.retry(); // "haven't seen it" is refused until an undone rating has gone
  refresh();
});
unseen.resume();
