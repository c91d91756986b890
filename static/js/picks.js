// Brings the recommendations up to date after each rating or steering. A film rated or marked as seen here keeps
// its row, and its place on the screen, so that a slip can be corrected; the rest of the list changes around it.

import { report } from "./notices.js";
import { send } from "./send.js";

const FLASH_MS = 2500;
const list = document.querySelector(".picks");
const status = document.getElementById("picks-status");
let newest = 0;
let flashTimer;

async function refresh({ detail }) {
  const serial = ++newest;
  const row = document.getElementById(`film-${detail.item}`);
  if (row) {
    const isKnown = detail.stars !== null || isSeen(row);
    row.classList.toggle("rated", isKnown);
    showRank(row, isKnown ? "✓" : "–");
  }
  const { page, trouble } = await send(location.href);
  if (serial !== newest) return;
  report(refresh, "stale", trouble, () => refresh({ detail }));
  if (trouble) return;
  keepingPlace(row, () => merge(page, (each) => wasRated(each) || hasFocus(each)));
  const end = document.getElementById("picks-end");
  end.replaceWith(page.getElementById(end.id) ?? end);
  document.getElementById("nothing-rated")?.replaceWith(page.getElementById("nothing-rated") ?? "");
  status.textContent = "seen" in detail ? list.dataset.updatedSeen : list.dataset.updated;
  clearTimeout(flashTimer);
  flashTimer = setTimeout(() => status.replaceChildren(), FLASH_MS);
}

const isSeen = (row) => Boolean(row.querySelector('.star-seen[aria-pressed="true"]'));
const wasRated = (row) => isSeen(row) || row.querySelector('.stars[data-state]:not([data-state="saved"][data-stars=""])');
const hasFocus = (row) => row.contains(document.activeElement);

function merge(page, isHeld) {
  const old = [...list.children];
  const held = new Set(old.filter(isHeld));
  const arriving = [];
  for (const row of page.querySelectorAll(".pick")) {
    const before = document.getElementById(row.id);
    if (held.has(before)) {
      before.dataset.rank = row.dataset.rank;
      if (!before.matches(".rated")) showRank(before, row.dataset.rank);
    } else {
      markMove(row, before);
      arriving.push(row);
    }
  }
  // Held rows are never detached, which would drop the focus.
  for (const row of old) if (!held.has(row)) row.replaceWith(...arriving.splice(0, 1));
  list.append(...arriving);
}

function markMove(row, before) {
  const rise = before ? before.dataset.rank - row.dataset.rank : null;
  row.querySelector("details").open = before?.querySelector("details").open ?? false;
  if (rise === 0) return;
  row.classList.add("moved");
  row.querySelector(".rank").dataset.move = before ? `${rise > 0 ? "↑" : "↓"}${Math.abs(rise)}` : list.dataset.new;
}

function showRank(row, text) {
  const rank = row.querySelector(".rank");
  rank.textContent = text;
  delete rank.dataset.move;
}

function keepingPlace(row, change) {
  const top = row?.getBoundingClientRect().top;
  change();
  if (row?.isConnected) scrollBy(0, row.getBoundingClientRect().top - top);
}

function redraw({ detail }) {
  newest++; // a list still on its way is now out of date
  report(refresh);
  const place = [...list.children].findIndex(hasFocus);
  merge(detail.page, (row) => wasRated(row) && row !== detail.dismissed);
  // Not its button, where a second press would set aside a film that they have not looked at.
  if (!hasFocus(list)) list.children[place]?.querySelector("h2 a").focus({ preventScroll: true });
}

if (list) {
  document.addEventListener("rating:saved", refresh);
  document.addEventListener("steering:saved", redraw);
}
