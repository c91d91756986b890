// Posts steering forms without a reload. The answer is this same page, whose [data-live] parts replace ours.

import { report } from "./notices.js";
import { send, suggestedTags } from "./send.js";

const NEWS_MS = 10_000;
const PAUSE_MS = 120;
const panel = document.querySelector(".steering");
const input = document.getElementById("steer-tag");
const choices = document.getElementById("steer-choices");
const genres = [...choices.options].map((option) => option.value);
const news = () => document.getElementById("steering-news");
let latest; // the last thing asked, until it is answered
let saving = Promise.resolve();
let newsTimer;
let typingTimer;

// In order, however fast they click. Asking twice would leave an Undo that undoes nothing.
function ask(action, body, row) {
  const request = String(new URLSearchParams(body));
  if (request === latest) return;
  latest = request;
  row?.classList.add("leaving");
  saving = saving.then(async () => {
    await save(action, body, row);
    if (request === latest) latest = undefined;
  });
}

async function save(action, body, row) {
  body.set("sent", Date.now()); // a mere repeat would bring no news, and so no Undo
  const { page, trouble } = await send(action, { method: "POST", body });
  row?.classList.remove("leaving");
  report(save, "unsaved", trouble, () => ask(action, body, row));
  if (trouble) return hideNews();
  if (!page.getElementById("steering-news")) return location.reload(); // a study has begun
  show(page, row);
  const refused = "refused" in news().dataset;
  if (!refused && input.value === body.get("tag")) input.value = "";
  document.getElementById("steering-status").textContent = news().querySelector("p").textContent;
  clearTimeout(newsTimer);
  if (!refused) newsTimer = setTimeout(() => news().matches(":hover, :has(:focus-visible)") || hideNews(), NEWS_MS);
}

function show(page, dismissed) {
  const focused = document.activeElement;
  document.dispatchEvent(new CustomEvent("steering:saved", { detail: { page, dismissed } }));
  for (const part of document.querySelectorAll("[data-live]")) part.replaceWith(page.getElementById(part.id) ?? part);
  if (document.activeElement !== document.body || focused.isConnected) return;
  (document.getElementById(focused.id) ?? document.getElementById("steering-undo"))?.focus({ preventScroll: true });
}

function hideNews() {
  news().hidden = true;
}

async function suggest() {
  const typed = input.value;
  const tags = await suggestedTags(panel.dataset.suggest, typed, { steerable: true });
  if (typed !== input.value) return;
  const names = new Set([...genres, ...tags]);
  choices.replaceChildren(...[...names].map((name) => new Option(name)));
}

input.addEventListener("input", () => {
  clearTimeout(typingTimer);
  if (input.value.trim()) typingTimer = setTimeout(suggest, PAUSE_MS);
});

document.addEventListener("click", (event) => {
  // By the second half of a double click, another film or the opposite Undo may be under the pointer.
  if (event.detail > 1 && event.target.closest("[data-steer] button")) event.preventDefault();
  if (!event.target.matches("#steering-news .close")) return;
  event.preventDefault();
  hideNews();
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-steer]")) return;
  event.preventDefault();
  const body = new FormData(form, event.submitter);
  ask(form.action, body, body.has("dismiss") ? form.closest(".pick") : null);
});
