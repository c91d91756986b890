// Search as you type. The form's address is fetched, and that page's [data-swap] parts replace ours.

import { send, suggestedTags } from "./send.js";

const PAUSE_MS = 150;
const form = document.getElementById("finder");
const tagInput = document.getElementById("filter-tag");
let shown = location.search;
let request;
let timer;
let isTyping = false; // one search is one step back, however many letters it took

function address() {
  const fields = [...new FormData(form)].filter(([, value]) => value.trim());
  if (tagInput?.value.trim()) fields.splice(fields.findLastIndex(([name]) => name === "tag"), 1); // unfinished
  return location.pathname + (fields.length ? `?${new URLSearchParams(fields)}` : "");
}

function cancel() {
  clearTimeout(timer);
  request?.abort();
}

// Gives the fetched page, unless it failed or a later request overtook it.
async function load(url) {
  cancel();
  const { signal } = (request = new AbortController());
  document.getElementById("results").ariaBusy = "true";
  const { ok, page, trouble } = await send(url, { signal });
  if (signal.aborted) return null;
  if (trouble === "session") return location.assign(url); // by way of the login page
  document.getElementById("results").ariaBusy = "false";
  document.getElementById("search-failed").hidden = ok;
  if (!ok) return null;
  for (const part of document.querySelectorAll("[data-swap]")) part.replaceWith(page.getElementById(part.id) ?? part);
  document.getElementById("search-status").textContent = document.getElementById("count").textContent.trim();
  return page;
}

async function search(typed) {
  const url = address();
  if (!(await load(url))) return;
  if (url !== location.pathname + location.search) {
    history[typed && isTyping ? "replaceState" : "pushState"](null, "", url);
  }
  isTyping = typed;
  shown = location.search;
}

async function goBack() {
  if (location.search === shown) return; // only the fragment changed
  shown = location.search;
  isTyping = false;
  const fresh = (await load(location.href))?.getElementById("finder");
  for (const field of fresh?.querySelectorAll("[type=search], [type=checkbox], select") ?? []) {
    Object.assign(form.elements[field.name], { value: field.value, checked: field.checked });
  }
}

async function suggestTags() {
  const typed = tagInput.value;
  const names = await suggestedTags(tagInput.dataset.suggest, typed);
  if (typed === tagInput.value) tagInput.list.replaceChildren(...names.map((name) => new Option(name)));
}

function addTag() {
  const url = new URL(address(), location.href);
  url.searchParams.append("tag", tagInput.value);
  location.assign(url);
}

if (form) {
  form.addEventListener("input", ({ target, inputType }) => {
    if (target === tagInput) {
      const isChosen = !inputType || inputType === "insertReplacementText"; // from the suggestions
      if (isChosen && target.value.trim()) addTag();
      else setTimeout((typed) => typed.trim() && typed === target.value && suggestTags(), PAUSE_MS, target.value);
    } else if (target.type === "search") {
      cancel();
      timer = setTimeout(search, PAUSE_MS, true);
    } else search(false);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (tagInput?.value.trim()) addTag();
    else search(false);
  });
  form.elements.q.addEventListener("blur", () => (isTyping = false));
  addEventListener("popstate", goBack);
}
