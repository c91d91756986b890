// Keeps parts/job_progress.html current, and reloads the page when the job ends.
const FIRST_WAIT = 250, LONGEST_WAIT = 2000;

async function follow(box) {
  for (let wait = FIRST_WAIT; ; wait = Math.min(wait * 1.3, LONGEST_WAIT)) {
    await new Promise((resolve) => setTimeout(resolve, wait));
    let state;
    try {
      const answer = await fetch(box.dataset.job);
      if (answer.redirected || answer.status === 404) break; // logged out, or the job was deleted
      state = await answer.json();
    } catch {
      continue; // the site is restarting, or the network is away
    }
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
