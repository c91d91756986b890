// Keeps counts, dates and predictions true: after a rating, [data-after-rating] parts are fetched again.
// One marked "elsewhere" is a list, replaced only for a film that has no stars on this page.

import { report } from "./notices.js";
import { send } from "./send.js";

const changed = new Set(); // films rated or cleared since the parts were drawn
let newest = 0;

function staleParts() {
  const isElsewhere = [...changed].some((item) => !document.querySelector(`.stars[data-item="${item}"]`));
  const isInUse = (part) => part.querySelector('.stars:not([data-state="saved"])[data-state], :focus');
  return [...document.querySelectorAll("[data-after-rating]")].filter(
    (part) => !part.dataset.afterRating || (isElsewhere && !isInUse(part)),
  );
}

const isOfChangedFilm = (part) => [...changed].some((item) => part.closest(`#film-${item}`));

export async function refresh() {
  if (!staleParts().length) return;
  const serial = ++newest;
  const here = await send(location.href);
  // A rating can move its film off this page of a list, to the top of the plain one.
  const hasMoved = (part) => isOfChangedFilm(part) && !here.page.getElementById(part.id);
  const first = here.ok && location.search && staleParts().some(hasMoved) ? await send(location.pathname) : here;
  if (serial !== newest) return;
  report(refresh, "stale", first.trouble, refresh);
  if (!first.ok) return;
  for (const part of staleParts()) {
    const fresh = here.page.getElementById(part.id) ?? first.page.getElementById(part.id);
    if (fresh) part.replaceWith(fresh);
    // Another film's part may only have moved to the next page. Any other has gone, as the count of an empty list does.
    else if (isOfChangedFilm(part) || !part.closest('[id^="film-"]')) part.hidden = true;
  }
  changed.clear();
}

document.addEventListener("rating:saved", ({ detail }) => {
  changed.add(detail.item);
  refresh();
});
