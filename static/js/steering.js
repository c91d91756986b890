// Posts steering forms without a reload. The answer is this same page, whose [data-live] parts replace ours.

const NEWS_MS = 10_000;
const PAUSE_MS = 120;
const SUGGESTIONS = 8;
const panel = document.querySelector(".steering");
const input = document.getElementById("steer-tag");
const choices = document.getElementById("steer-choices");
const genres = [...choices.options].map((option) => option.value);
const news = () => document.getElementById("steering-news");
let saving = Promise.resolve();
let newsTimer;
let typingTimer;

async function save(action, body, row) {
  const page = await fetch(action, { method: "POST", body })
    .then((response) => response.text())
    .then((html) => new DOMParser().parseFromString(html, "text/html"))
    .catch(() => null);
  row?.classList.remove("leaving");
  if (page?.getElementById("steering-news")) show(page);
  else {
    news().querySelector("p").textContent = panel.dataset.failed;
    document.getElementById("steering-undo")?.remove();
    Object.assign(news(), { hidden: false }).dataset.refused = "";
  }
  const refused = "refused" in news().dataset;
  if (!refused && input.value === body.get("tag")) input.value = "";
  document.getElementById("steering-status").textContent = news().querySelector("p").textContent;
  clearTimeout(newsTimer);
  if (!refused) newsTimer = setTimeout(() => news().matches(":hover, :has(:focus-visible)") || hideNews(), NEWS_MS);
}

function show(page) {
  const focused = document.activeElement;
  document.dispatchEvent(new CustomEvent("steering:saved", { detail: { page } }));
  for (const part of document.querySelectorAll("[data-live]")) part.replaceWith(page.getElementById(part.id) ?? part);
  if (document.activeElement !== document.body || focused.isConnected) return;
  (document.getElementById(focused.id) ?? document.getElementById("steering-undo"))?.focus({ preventScroll: true });
}

function hideNews() {
  news().hidden = true;
}

async function suggest() {
  const typed = input.value;
  const query = new URLSearchParams({ q: typed, page_size: SUGGESTIONS });
  const answer = await fetch(`${panel.dataset.suggest}?${query}`).then((response) => response.json()).catch(() => ({}));
  if (typed !== input.value) return;
  const names = new Set([...genres, ...(answer.results ?? []).map((tag) => tag.name)]);
  choices.replaceChildren(...[...names].map((name) => new Option(name)));
}

input.addEventListener("input", () => {
  clearTimeout(typingTimer);
  if (input.value.trim()) typingTimer = setTimeout(suggest, PAUSE_MS);
});

document.addEventListener("click", (event) => {
  if (!event.target.matches("#steering-news .close")) return;
  event.preventDefault();
  hideNews();
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-steer]")) return;
  event.preventDefault();
  const body = new FormData(form, event.submitter);
  const row = body.has("dismiss") ? form.closest(".pick") : null;
  row?.classList.add("leaving");
  saving = saving.then(() => save(form.action, body, row)); // in order, however fast they click
});
