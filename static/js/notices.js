// The one place where scripts say what went wrong. parts/save_status.html holds the words.

const NEWS_MS = 8000;
const status = document.getElementById("save-status");
const [toast, flash] = [".toast", ".flash"].map((part) => status.querySelector(part));
const troubles = new Map(); // who reports it -> { outcome, trouble, retry }
let newsTimer;

export const words = status.dataset;

// Stays until `source` reports again. `outcome` is "unsaved" or "stale"; `trouble` is from send(), if any.
export function report(source, outcome, trouble, retry) {
  troubles.delete(source);
  if (trouble === "gone") announce(explain({ outcome, trouble })); // no use trying again
  else if (trouble) troubles.set(source, { outcome, trouble, retry });
  const all = [...troubles.values()];
  const worst = all.findLast((each) => each.outcome === "unsaved") ?? all[0];
  toast.hidden = !worst;
  toast.querySelector("p").textContent = worst ? explain(worst) : "";
  toast.querySelector("a").hidden = worst?.trouble !== "session";
}

// News that needs no answer.
export function announce(text) {
  flash.textContent = text;
  clearTimeout(newsTimer);
  newsTimer = setTimeout(() => flash.replaceChildren(), NEWS_MS);
}

const explain = ({ outcome, trouble }) => words[outcome].replace("{}", words[trouble]);

toast.querySelector("button").addEventListener("click", () => {
  for (const { retry } of [...troubles.values()]) retry();
});
addEventListener("online", () => {
  for (const { outcome, retry } of [...troubles.values()]) if (outcome === "stale") retry();
});
