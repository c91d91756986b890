// Makes every form.stars save without a reload, including those added to the page later.
// "rating:saving", then "rating:saved" or "rating:failed", bubble to the document with detail { item, stars }.
// Marking a film as seen, or taking that back, sends the same events with `seen` in the detail too.

import "./after-rating.js";
import { announce, words } from "./notices.js";
import { Saver } from "./saver.js";

export const saver = new Saver(words.api, words.user, hear);
export const seenSaver = new Saver(words.seenApi, `${words.user}-seen`, hearSeen);
const otherTabs = new BroadcastChannel(`ratings-${words.user}`);
const formsOf = (item) => document.querySelectorAll(`.stars[data-item="${item}"]`);

// Any half from 0.5 to 5, or null to clear.
export function rate(item, stars) {
  if (!item) return; // the stars of a film that the site does not have yet
  const [form] = formsOf(item);
  saver.save(Number(item), stars, form && Number(form.dataset.stars));
}

function toggleSeen(form) {
  const button = form.querySelector(".star-seen");
  if (button && !form.dataset.stars) seenSaver.save(Number(form.dataset.item), button.value ? true : null);
}

function retry() {
  saver.retry();
  seenSaver.retry();
}

const starsOf = (form) => [...form.querySelectorAll(".star")];
const STEP_KEYS = { "-": -0.5, "+": 0.5, "=": 0.5 };

// Half a star on from `stars`. A step never clears a rating.
const stepped = (stars, by) => (stars + by >= 0.5 && stars + by <= 5 ? stars + by : stars);

function step(form, by) {
  const stars = Number(form.dataset.stars);
  if (stepped(stars, by) !== stars) rate(form.dataset.item, stars + by);
}

function hear(item, stars, state, resent) {
  show(item, stars, state);
  tell({ item, stars }, state, stars ? words.saved : words.cleared, resent && words.resent);
}

function hearSeen(item, mark, state, resent) {
  const seen = Boolean(mark);
  showSeen(item, seen, state);
  tell({ item, seen }, state, seen ? words.marked : words.unmarked, resent && words.markResent);
}

function tell(change, state, news, lateNews) {
  document.querySelector("#save-status [role=status]").textContent = state === "saved" ? news : "";
  if (lateNews && !formsOf(change.item).length) announce(lateNews);
  if (state === "saved") otherTabs.postMessage(change);
}

function show(item, stars, state, more) {
  const forms = formsOf(item);
  const states = [state, saver.stateOf(item), seenSaver.stateOf(item)];
  const worst = ["failed", "saving", "saved"].find((each) => states.includes(each));
  for (const form of forms) draw(form, stars, worst);
  const detail = { item, stars, ...more };
  (forms[0] ?? document).dispatchEvent(new CustomEvent(`rating:${state}`, { bubbles: true, detail }));
}

function showSeen(item, seen, state) {
  for (const button of document.querySelectorAll(`.stars[data-item="${item}"] .star-seen`)) {
    button.value = seen ? "" : "1";
    button.ariaPressed = String(seen);
  }
  show(item, Number(formsOf(item)[0]?.dataset.stars) || null, state, { seen });
}

otherTabs.addEventListener("message", ({ data: { item, stars, seen } }) => {
  const [own, showIt] = seen === undefined ? [saver, show] : [seenSaver, showSeen];
  if (own.stateOf(item) !== "saved") own.retry(); // the server knows which of the two is newer
  else if (formsOf(item).length) showIt(item, seen ?? stars, "saved");
});

function draw(form, stars, state) {
  const focused = form.querySelector(".star-foot :focus");
  Object.assign(form.dataset, { stars: stars ?? "", state });
  let caption = stars ? words.halves.replace("{}", stars) : "";
  for (const star of starsOf(form)) {
    const value = Number(star.value);
    star.classList.toggle("full", stars >= value);
    star.classList.toggle("half", stars === value - 0.5);
    star.setAttribute("aria-pressed", stars === value);
    if (stars === value) caption = star.dataset.word;
  }
  for (const button of form.querySelectorAll("[data-by]")) {
    button.ariaDisabled = String(stepped(Number(stars), Number(button.dataset.by)) === Number(stars));
  }
  form.querySelector(".star-caption").textContent = state === "failed" ? words.failed : caption;
  // The buttons under the stars come and go, and must not take the focus with them.
  if (focused && !focused.offsetParent) {
    [...form.querySelectorAll("button")].find((button) => button.offsetParent)?.focus({ preventScroll: true });
  }
}

document.addEventListener("submit", (event) => {
  if (!event.target.matches(".stars")) return;
  event.preventDefault();
  if (event.submitter.name === "seen") toggleSeen(event.target);
  else if (event.submitter.dataset.by) step(event.target, Number(event.submitter.dataset.by));
  else rate(event.target.dataset.item, Number(event.submitter.value) || null);
});

document.addEventListener("click", (event) => {
  if (event.target.closest(".star-retry")) retry();
  // The second half of a double click would undo the first, or land where Clear or Retry has just been.
  if (event.detail > 1 && event.target.closest(".star-seen")) event.preventDefault();
});

// The five stars are one tab stop: arrows move within them.
document.addEventListener("focusin", ({ target }) => {
  if (target.matches(".star")) for (const star of starsOf(target.form)) star.tabIndex = star === target ? 0 : -1;
});

document.addEventListener("keydown", (event) => {
  if (!event.target.matches(".star") || event.altKey || event.ctrlKey || event.metaKey) return;
  const { form } = event.target;
  const stars = starsOf(form);
  const here = stars.indexOf(event.target);
  const next = { ArrowLeft: here - 1, ArrowRight: here + 1, Home: 0, End: stars.length - 1 }[event.key];
  const typed = stars.find((star) => star.value === event.key);
  if (next !== undefined) stars[next]?.focus();
  else if (typed) {
    typed.focus();
    typed.click();
  } else if (["Delete", "Backspace", "0"].includes(event.key)) rate(form.dataset.item, null);
  else if (event.key in STEP_KEYS) step(form, STEP_KEYS[event.key]);
  else if (event.key.toLowerCase() === "s" && !event.repeat) toggleSeen(form);
  else return;
  event.preventDefault();
});

// An image that fails gives way to the card behind it. Some have failed before this script runs.
const dropBroken = (image) => image.matches?.(".poster img") && image.remove();
document.addEventListener("error", ({ target }) => dropBroken(target), true);
for (const image of document.images) if (image.complete && !image.naturalWidth) dropBroken(image);

// After every page script has had its chance to listen for "rating:saved".
document.addEventListener("DOMContentLoaded", () => {
  saver.resume();
  seenSaver.resume();
});
