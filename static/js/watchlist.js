// Makes every form.watch save without a reload, including those added to the page later.

import { refresh } from "./after-rating.js";
import { announce, report } from "./notices.js";
import { send } from "./send.js";

const API = "/api/v1/watchlist/";
let saving = Promise.resolve();

const buttonsOf = (item) => document.querySelectorAll(`.watch[data-item="${item}"] button`);
const inTurn = (step) => (saving = saving.then(step)); // in order, however fast they click

function draw(item, saved) {
  for (const button of buttonsOf(item)) {
    button.value = saved ? "" : "1";
    button.ariaPressed = String(saved);
  }
}

function save(item, saved) {
  draw(item, saved);
  inTurn(async () => {
    const { ok, json, trouble } = await send(`${API}${item}/`, { method: saved ? "PUT" : "DELETE" });
    report(`watchlist ${item}`, "unsaved", trouble, () => save(item, saved));
    if (!ok && !trouble) announce(json.detail);
    draw(item, ok ? saved : !saved);
    if (ok && document.querySelector(".to-watch")) refresh(); // the Watchlist page's count
  });
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches(".watch")) return;
  event.preventDefault();
  save(form.dataset.item, Boolean(form.elements.saved.value));
});

document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest(".watch button")) event.preventDefault(); // or it would undo itself
});

// A rating or a mark as seen may take a film off the list, and clearing one may bring it back. Only the server knows which.
document.addEventListener("rating:saved", ({ detail: { item, stars, seen } }) => {
  if (buttonsOf(item)[0]?.ariaPressed !== String(Boolean(stars || seen))) return;
  inTurn(async () => {
    const { ok, json } = await send(`${API}?item=${item}`);
    if (ok) draw(item, json.count > 0);
  });
});
