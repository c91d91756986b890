// One film at a time. An answer always goes to the film on screen, and the next is dealt at once from a deck
// in hand. The server's news replaces the deck and the preview, but never the film on screen.

import { report } from "./notices.js";
import { Saver } from "./saver.js";
import { send } from "./send.js";
import { rate, saver, seenSaver } from "./stars.js";

const CHOSEN_MS = 180;
const DOUBLE_CLICK_MS = 250;
const [SEEN, UNSEEN] = ["seen", "unseen"];
const byId = (id) => document.getElementById(id);
const [start, slot, undoButton] = ["start", "question", "undo"].map(byId);
const words = start.dataset;
const form = start.querySelector("form");
const unseen = new Saver(words.unseenApi, `${byId("save-status").dataset.user}-unseen`, hearUnseen);
const markSavers = { [SEEN]: seenSaver, [UNSEEN]: unseen };
const answers = []; // { card, value }, oldest first
const deckOf = (page) => [...page.getElementById("deck").content.children];
const itemOf = (card) => Number(card.dataset.item);
let deck = deckOf(document);
let exhausted = !deck.length;
let ratedElsewhere = Number(words.rated); // ratings that are not among `answers`
let dealtAt = -Infinity;
let newest = 0;

function answer(button) {
  const card = slot.firstElementChild;
  if (!itemOf(card)) return;
  const { value } = button;
  answers.push({ card, value });
  if (value === UNSEEN) skip(itemOf(card));
  else if (value === SEEN) seenSaver.save(itemOf(card), true);
  else rate(itemOf(card), Number(value));
  tell(describe(answers.at(-1)));
  button.classList.add("chosen");
  setTimeout(() => button.classList.remove("chosen"), CHOSEN_MS);
  deal();
}

// "Haven't seen it" is refused until an undone rating or mark of the film has gone, and is sent then.
function skip(item) {
  if ([saver, seenSaver].every((each) => each.stateOf(item) === "saved")) unseen.save(item, true);
}

function undo() {
  const last = answers.pop();
  (markSavers[last.value] ?? saver).takeBack(itemOf(last.card));
  if (itemOf(slot.firstElementChild)) deck.unshift(slot.firstElementChild);
  tell(words.undone.replace("{}", () => describe(last)));
  show(last.card);
}

function describe({ card, value }) {
  const parts = { film: card.querySelector("h2").textContent, stars: value };
  return (words[value] ?? words.gave).replace(/{(film|stars)}/g, (_, name) => parts[name]);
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
  form.querySelector("[role=status]").textContent = news;
  undoButton.disabled = !answers.length;
  count();
}

const ratingStates = () => answers.filter(({ value }) => !markSavers[value]).map(({ card }) => saver.stateOf(itemOf(card)));

// A rating counts while it is on its way, but the list is ready only once the server has enough.
function count() {
  const [states, goal] = [ratingStates(), Number(words.goal)];
  const rated = ratedElsewhere + states.filter((state) => state !== "failed").length;
  start.querySelector("[data-count]").textContent = Math.min(rated, goal);
  start.querySelectorAll(".steps i").forEach((step, index) => step.classList.toggle("done", index < rated));
  start.classList.toggle("reached", ratedElsewhere + states.filter((state) => state === "saved").length >= goal);
}

async function refresh() {
  const serial = ++newest;
  const { page, trouble } = await send(form.action);
  if (serial !== newest) return;
  report(refresh, "stale", trouble, refresh);
  if (trouble) return;
  if (!page.getElementById("deck")) return location.reload(); // a study has begun, or the films have gone
  if (saver.isSettled) ratedElsewhere = Number(page.getElementById("start").dataset.rated) - ratingStates().length;
  count();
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

function hearUnseen(_item, _value, state) {
  if (state === "saved") refresh();
}

form.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button || (button === undoButton && !answers.length)) return; // an earlier page's answer: the form posts
  event.preventDefault();
  // The second half of a double click would take back two answers, or answer for a film that they have not read.
  if (button === undoButton) {
    if (event.detail < 2) undo();
  } else if (event.detail < 2 || performance.now() - dealtAt > DOUBLE_CLICK_MS) answer(button);
});

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input")) return;
  if (event.repeat && event.key === "Enter" && form.contains(event.target)) event.preventDefault();
  const button = form.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key?.toUpperCase())}"]`);
  if (!button) return;
  event.preventDefault();
  if (!event.repeat) button.click();
});

document.addEventListener("rating:failed", count);
document.addEventListener("rating:saved", ({ detail: { item } }) => {
  if (answers.some(({ card, value }) => itemOf(card) === item && value === UNSEEN)) skip(item);
  count();
  refresh();
});
unseen.resume();
