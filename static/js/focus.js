// Keeps the keyboard's focus in sight, and a toast's buttons one Tab away wherever the toast is in the page.

const CONTROLS = ':is(a[href], button):not([tabindex="-1"])';
const visited = new WeakMap(); // toast -> what it said when the focus was last in it
let isByKeyboard = false;
let focused;
let place; // where the reader was before the toast

const controlsOf = (part) => [...part.querySelectorAll(CONTROLS)].filter((control) => control.offsetWidth);
const reveal = (part) => part.scrollIntoView({ block: "nearest", inline: "nearest" });
const isNews = (toast) => controlsOf(toast).length && visited.get(toast) !== toast.textContent;

// A list may have been redrawn since, and then the row with the same id stands in.
function goBack() {
  const part = document.getElementById(place?.id);
  const control = place?.control.isConnected ? place.control : part && (controlsOf(part)[0] ?? part);
  control?.focus();
  return document.activeElement === control;
}

document.addEventListener("focusin", ({ target }) => {
  if (target === focused) return; // the window has come back to the front
  focused = target;
  const toast = target.closest(".toast");
  isByKeyboard = target.matches(":focus-visible");
  if (toast) return visited.set(toast, toast.textContent);
  place = { control: target, id: target.closest("[id]")?.id };
  if (!target.closest("[popover], [popovertarget]")) document.querySelector(":popover-open")?.hidePopover();
  // Browsers leave a control that is partly hidden, or that a script has focused, where it is.
  if (isByKeyboard) reveal(target);
});

// Each of these brings a toast, which could cover what the reader has just used.
document.addEventListener("steering:saved", () => requestAnimationFrame(() => isByKeyboard && reveal(focused)));
document.addEventListener("rating:failed", ({ target }) => {
  const { top } = target.getBoundingClientRect?.() ?? {};
  if (top > 0 && top < innerHeight) requestAnimationFrame(() => reveal(target));
});

document.addEventListener("keydown", (event) => {
  const toast = event.target.closest(".toast");
  if (toast) {
    const isLeaving = event.key === "Tab" && event.target === controlsOf(toast).at(event.shiftKey ? 0 : -1);
    if ((isLeaving || event.key === "Escape") && goBack()) event.preventDefault();
  } else if (event.key === "Tab" && !event.shiftKey) {
    const news = [...document.querySelectorAll(".toast")].find(isNews);
    if (!news) return;
    event.preventDefault();
    controlsOf(news)[0].focus();
  }
});

// A toast that has done its job goes, and must not take the focus with it.
document.addEventListener("focusout", ({ target, relatedTarget }) => {
  const toast = target.closest(".toast");
  if (toast?.hidden && !relatedTarget && isByKeyboard) goBack();
});
