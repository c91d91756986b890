// Saves ratings through the API. A film has one request in flight at a time, so the last choice always wins.
// A choice stays in sessionStorage until the server confirms it, and the next page sends what is left.

const TIMEOUT_MS = 15_000;
const RESUME_WITHIN_MS = 15 * 60_000; // older than this, it could overwrite a rating made elsewhere since
const CAUSES = { 401: "session", 403: "session", 404: "gone" };

export class Saver {
  #unsaved = new Map(); // film id -> { stars, at, cause }; stars is null to clear
  #confirmed = new Map(); // film id -> { stars, savedAt }
  #inFlight = new Map(); // film id -> the choice being sent

  // report(film id, stars, state) hears "saving", then "saved" or "failed".
  constructor(api, user, report) {
    Object.assign(this, { api, key: `unsaved-ratings-${user}`, report });
    addEventListener("online", () => this.retry());
    addEventListener("pagehide", () => this.#sendWaiting());
  }

  // Why something is not saved: "offline", "server", "session" or "gone". Undefined when all is well.
  get trouble() {
    return [...this.#unsaved.values()].find((choice) => choice.cause)?.cause;
  }

  save(item, stars, at = Date.now()) {
    this.#unsaved.set(item, { stars, at });
    this.#remember();
    this.report(item, stars, "saving");
    if (!this.#inFlight.has(item)) this.#send(item);
  }

  retry() {
    for (const [item, { stars, cause }] of this.#unsaved) if (cause) this.save(item, stars);
  }

  resume() {
    for (const [item, { stars, at, savedAt }] of this.#recall()) {
      // Confirmed while this page was on its way, so the server may have drawn it without the rating.
      if (savedAt >= Math.floor(performance.timeOrigin)) this.report(item, stars, "saved");
      else if (!savedAt && Date.now() - at < RESUME_WITHIN_MS) this.save(item, stars, at);
    }
  }

  async #send(item) {
    const choice = this.#unsaved.get(item);
    this.#inFlight.set(item, choice);
    const cause = await this.#request(item, choice.stars);
    this.#inFlight.delete(item);
    if (this.#unsaved.get(item) !== choice) return this.#send(item);
    if (cause) choice.cause = cause;
    else {
      this.#unsaved.delete(item);
      this.#confirmed.set(item, { stars: choice.stars, savedAt: Date.now() });
    }
    this.#remember();
    this.report(item, choice.stars, cause ? "failed" : "saved");
  }

  // The page is going, so a choice queued behind a request cannot wait for its turn.
  #sendWaiting() {
    for (const [item, sent] of this.#inFlight) {
      const choice = this.#unsaved.get(item);
      if (choice !== sent) this.#request(item, choice.stars);
    }
  }

  async #request(item, stars) {
    // The cookie, unlike the page's token, is still right after logging in again in another tab.
    const token = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
    try {
      const response = await fetch(`${this.api}${item}/`, {
        method: stars === null ? "DELETE" : "PUT",
        headers: { "Content-Type": "application/json", "X-CSRFToken": token },
        body: stars === null ? undefined : JSON.stringify({ stars }),
        keepalive: true,
        redirect: "error",
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      return response.ok ? null : (CAUSES[response.status] ?? "server");
    } catch {
      return "offline";
    }
  }

  #remember() {
    const worthResending = [...this.#unsaved].filter(([, choice]) => choice.cause !== "gone");
    try {
      sessionStorage.setItem(this.key, JSON.stringify([...new Map([...this.#confirmed, ...worthResending])]));
    } catch {
      // Storage is blocked: saving works all the same.
    }
  }

  #recall() {
    try {
      return JSON.parse(sessionStorage.getItem(this.key)) ?? [];
    } catch {
      return [];
    }
  }
}
