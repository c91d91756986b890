// Makes every form.stars save without a reload, including those added to the page later.
// "rating:saving", then "rating:saved" or "rating:failed", bubble to the document with detail { item, stars }.

import "./after-rating.js";
import { announce, words } from "./notices.js";
import { Saver } from "./saver.js";

export const saver = new Saver(words.api, words.user, hear);
const otherTabs = new BroadcastChannel(`ratings-${words.user}`);
const formsOf = (item) => document.querySelectorAll(`.stars[data-item="${item}"]`);

// Any half from 0.5 to 5, or null to clear.
export function rate(item, stars) {
  const [form] = formsOf(item);
  saver.save(Number(item), stars, form && Number(form.dataset.stars));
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
  const news = state === "saved" ? (stars ? words.saved : words.cleared) : "";
  document.querySelector("#save-status [role=status]").textContent = news;
  if (resent && !formsOf(item).length) announce(words.resent);
  if (state === "saved") otherTabs.postMessage({ item, stars });
}

function show(item, stars, state) {
  const forms = formsOf(item);
  for (const form of forms) draw(form, stars, state);
  (forms[0] ?? document).dispatchEvent(new CustomEvent(`rating:${state}`, { bubbles: true, detail: { item, stars } }));
}

otherTabs.addEventListener("message", ({ data: { item, stars } }) => {
  if (saver.stateOf(item) !== "saved") saver.retry(); // the server knows which of the two is newer
  else if (formsOf(item).length) show(item, stars, "saved");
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
  // Clear and Retry vanish once used, and must not take the focus with them.
  if (focused && !focused.offsetParent) starsOf(form)[0].focus({ preventScroll: true });
}

document.addEventListener("submit", (event) => {
  if (!event.target.matches(".stars")) return;
  event.preventDefault();
  if (event.submitter.dataset.by) step(event.target, Number(event.submitter.dataset.by));
  else rate(event.target.dataset.item, Number(event.submitter.value) || null);
});

document.addEventListener("click", (event) => {
  if (event.target.closest(".star-retry")) saver.retry();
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
  else return;
  event.preventDefault();
});

// An image that fails gives way to the card behind it. Some have failed before this script runs.
const dropBroken = (image) => image.matches?.(".poster img") && image.remove();
document.addEventListener("error", ({ target }) => dropBroken(target), true);
for (const image of document.images) if (image.complete && !image.naturalWidth) dropBroken(image);

// After every page script has had its chance to listen for "rating:saved".
document.addEventListener("DOMContentLoaded", () => saver.resume());
