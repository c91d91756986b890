// The reader's own tags on a film: an ARIA combobox for suggestions, and saving without a reload.

import { report } from "./notices.js";
import { send, suggestedTags } from "./send.js";

const PAUSE_MS = 120;
const panel = document.querySelector(".own-tags");
const input = document.getElementById("new-tag");
const options = document.getElementById("tag-options");
const error = document.getElementById("tag-error");
let newest = 0;
let timer;
let saving = Promise.resolve();

const highlighted = () => options.querySelector('[aria-selected="true"]');

function show(names) {
  newest++; // an answer still on its way is now out of date
  clearTimeout(timer);
  options.replaceChildren(
    ...names.map((name, index) =>
      Object.assign(document.createElement("li"), { id: `tag-option-${index}`, role: "option", textContent: name }),
    ),
  );
  options.hidden = !names.length;
  input.ariaExpanded = String(names.length > 0);
  highlight(null);
}

function highlight(chosen) {
  for (const option of options.children) option.ariaSelected = String(option === chosen);
  if (chosen) input.setAttribute("aria-activedescendant", chosen.id);
  else input.removeAttribute("aria-activedescendant");
  chosen?.scrollIntoView({ block: "nearest" });
}

async function suggest() {
  const serial = ++newest;
  const names = await suggestedTags(panel.dataset.suggest, input.value);
  if (serial === newest) show(names);
}

// In order, however fast they type.
function ask(body) {
  if (input.value === body.get("tag")) input.value = "";
  saving = saving.then(() => save(body));
}

async function save(body) {
  const { page, trouble } = await send(location.pathname, { method: "POST", body });
  report(save, "unsaved", trouble, () => ask(body));
  const refusal = page?.getElementById("tag-error")?.textContent ?? "";
  error.textContent = refusal;
  input.ariaInvalid = String(Boolean(refusal) && body.has("tag"));
  if (trouble || refusal) {
    input.value ||= body.get("tag") ?? "";
    return;
  }
  if (document.activeElement.closest("#own-tags")) panel.focus();
  for (const id of ["own-tags", "film-tags"]) document.getElementById(id).replaceWith(page.getElementById(id));
  document.getElementById("tag-status").textContent = page.querySelector(".notice.success")?.textContent ?? "";
}

panel.tabIndex = -1; // takes the focus from a button that is removed, without raising a phone's keyboard
input.removeAttribute("list");
input.setAttribute("aria-controls", options.id);
Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });

input.addEventListener("input", () => {
  highlight(null);
  clearTimeout(timer);
  if (input.value.trim()) timer = setTimeout(suggest, PAUSE_MS);
  else show([]);
});
input.addEventListener("blur", () => show([]));
input.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Escape") show([]);
  else if (event.key === "Enter" && highlighted()) input.value = highlighted().textContent;
  else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    event.preventDefault();
    if (options.hidden) suggest();
    else if (event.key === "ArrowDown") highlight(highlighted()?.nextElementSibling ?? options.firstElementChild);
    else highlight(highlighted()?.previousElementSibling ?? options.lastElementChild);
  }
});

options.addEventListener("mousedown", (event) => event.preventDefault()); // the input keeps the focus
options.addEventListener("click", ({ target }) => {
  if (target.role !== "option") return;
  input.value = target.textContent;
  input.form.requestSubmit();
});

panel.addEventListener("submit", (event) => {
  event.preventDefault();
  show([]);
  ask(new FormData(event.target, event.submitter));
});
