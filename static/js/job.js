// Keeps parts/job_progress.html current, and reloads the page when the job ends.
import { send } from "./send.js";

const FIRST_WAIT = 250, LONGEST_WAIT = 2000;

async function follow(box) {
  for (let wait = FIRST_WAIT; ; wait = Math.min(wait * 1.3, LONGEST_WAIT)) {
    await new Promise((resolve) => setTimeout(resolve, wait));
    const { json: state, trouble } = await send(box.dataset.job);
    if (trouble === "session" || trouble === "gone") break;
    if (trouble) continue; // the site is restarting, or the network is away
    if (!state.pending) break;
    box.querySelector("progress").value = state.percent;
    say(box.querySelector(".job-step"), state.step);
    say(box.querySelector(".job-warning"), state.warning);
  }
  location.reload();
}

// A screen reader repeats text that is set again.
function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

document.querySelectorAll("[data-job]").forEach(follow);
