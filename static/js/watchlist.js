// Makes every form.watch save without a reload, including those added to the page later.

const TIMEOUT_MS = 15_000;
const watched = new Set(); // films that a rating on this page took off the list
let saving = Promise.resolve();

const buttonsOf = (item) => document.querySelectorAll(`.watch[data-item="${item}"] button`);

function draw(item, saved, trouble = "") {
  for (const button of buttonsOf(item)) {
    button.value = saved ? "" : "1";
    button.ariaPressed = String(saved);
    button.form.querySelector("[role=alert]")?.remove();
    if (trouble) button.after(Object.assign(document.createElement("small"), { role: "alert", textContent: trouble }));
  }
}

async function save(form, saved) {
  const { item, failed } = form.dataset;
  const response = await fetch(`/api/v1/watchlist/${item}/`, {
    method: saved ? "PUT" : "DELETE",
    headers: { "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "" },
    keepalive: true,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => null);
  if (response?.ok) return;
  const refusal = response?.status === 400 && (await response.json().catch(() => ({}))).detail;
  draw(item, !saved, refusal || failed);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches(".watch")) return;
  event.preventDefault();
  const saved = Boolean(form.elements.saved.value);
  watched.delete(Number(form.dataset.item));
  draw(form.dataset.item, saved);
  saving = saving.then(() => save(form, saved)); // in order, however fast they click
});

document.addEventListener("rating:saved", ({ detail: { item, stars } }) => {
  if (stars && buttonsOf(item)[0]?.ariaPressed === "true") {
    watched.add(item);
    draw(item, false);
  } else if (!stars && watched.delete(item)) draw(item, true);
});
