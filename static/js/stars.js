// Makes every form.stars save without a reload, including those added to the page later.
// A confirmed save fires "rating:saved", which bubbles to the document with detail { item, stars }.

import { Saver } from "./saver.js";

const status = document.getElementById("save-status");
const words = status.dataset;
const toast = status.querySelector(".toast");
const saver = new Saver(words.api, words.user, report);

// Any half from 0.5 to 5, or null to clear.
export function rate(item, stars) {
  saver.save(Number(item), stars);
}

const starsOf = (form) => [...form.querySelectorAll(".star")];
const STEP_KEYS = { "-": -0.5, "+": 0.5, "=": 0.5 };

// Half a star on from `stars`. A step never clears a rating.
const stepped = (stars, by) => (stars + by >= 0.5 && stars + by <= 5 ? stars + by : stars);

function step(form, by) {
  const stars = Number(form.dataset.stars);
  if (stepped(stars, by) !== stars) rate(form.dataset.item, stars + by);
}

function report(item, stars, state) {
  const forms = document.querySelectorAll(`.stars[data-item="${item}"]`);
  for (const form of forms) draw(form, stars, state);
  const { trouble } = saver;
  toast.hidden = !trouble;
  toast.querySelector("p").textContent = trouble ? words[trouble] : "";
  toast.querySelector("a").hidden = trouble !== "session";
  status.querySelector("[role=status]").textContent = state === "saved" ? (stars ? words.saved : words.cleared) : "";
  if (state === "saved") {
    (forms[0] ?? document).dispatchEvent(new CustomEvent("rating:saved", { bubbles: true, detail: { item, stars } }));
  }
}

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
  if (event.target.closest(".star-retry, #save-status button")) saver.retry();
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
