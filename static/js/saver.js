// Saves answers about films through the API. A film has one request in flight at a time, so the last choice
// always wins. A choice stays in sessionStorage until the server confirms it, and the next page sends what is
// left. One that is sent late says how old it is, so that the server can keep a newer one from elsewhere.

import { announce, report } from "./notices.js";
import { send } from "./send.js";

const LANDING_MS = 2000; // how long a request that is left behind may still take to arrive

export class Saver {
  #unsaved = new Map(); // film id -> { stars, was, at, trouble, resent }; stars is null to clear, true for a mark
  #confirmed = new Map(); // film id -> { stars, savedAt }
  #inFlight = new Map(); // film id -> the choice being sent

  // hear(film id, stars, state, resent) is told "saving", then "saved" or "failed".
  constructor(api, user, hear) {
    Object.assign(this, { api, key: `unsaved-ratings-${user}`, hear });
    addEventListener("online", () => this.retry());
    addEventListener("pagehide", () => this.#sendWaiting());
  }

  get isSettled() {
    return !this.#unsaved.size;
  }

  stateOf(item) {
    const choice = this.#unsaved.get(item);
    return choice ? (choice.trouble ? "failed" : "saving") : "saved";
  }

  // `shown` is what the page had for the film. With `at`, the choice yields to anything saved since then.
  save(item, stars, shown = this.#confirmed.get(item)?.stars, at = undefined) {
    const earlier = this.#unsaved.get(item); // it may have arrived, even if its answer did not
    const was = earlier ? [...new Set([...earlier.was, earlier.stars ?? 0])] : [shown ?? 0];
    this.#begin(item, { stars, was, at });
  }

  // Clears what this page saved, but nothing that has replaced it.
  takeBack(item) {
    this.save(item, null, undefined, this.#unsaved.has(item) ? undefined : this.#confirmed.get(item)?.savedAt);
  }

  retry() {
    for (const [item, choice] of this.#unsaved) if (choice.trouble) this.#resend(item, choice);
  }

  resume() {
    for (const [item, choice] of this.#recall()) {
      // Confirmed while this page was on its way, so the server may have drawn it without the rating.
      if (choice.savedAt >= Math.floor(performance.timeOrigin)) this.hear(item, choice.stars, "saved");
      else if (choice.was) this.#resend(item, choice);
    }
  }

  #resend(item, { stars, was, at, trouble, resent }) {
    this.#begin(item, { stars, was, at, resent: resent || Boolean(trouble) });
  }

  #begin(item, choice) {
    this.#unsaved.set(item, choice);
    if (!this.#inFlight.has(item)) this.#send(item);
    this.#changed(item, choice.stars, "saving");
  }

  async #send(item) {
    const choice = this.#unsaved.get(item);
    this.#inFlight.set(item, choice);
    const { stars, trouble, refusal } = await this.#request(item, choice);
    this.#inFlight.delete(item);
    if (this.#unsaved.get(item) !== choice) {
      this.#send(item);
      return this.#remember();
    }
    if (refusal) announce(refusal);
    if (trouble === "gone") report(this, "unsaved", trouble);
    if (trouble && trouble !== "gone") choice.trouble = trouble;
    else this.#unsaved.delete(item);
    if (stars === undefined) return this.#changed(item, choice.stars, "failed");
    this.#confirmed.set(item, { stars, savedAt: Date.now() });
    this.#changed(item, stars, "saved", choice.resent && !refusal);
  }

  // Gives the `stars` that now stand, unless there was `trouble`; and the words of any `refusal`.
  async #request(item, choice) {
    const { stars, was, at } = choice;
    const address = `${this.api}${item}/`;
    const late = at && [["age", Math.max(0, Date.now() - at) / 1000], ...was.map((each) => ["was", each])];
    choice.at ??= Date.now();
    const options = stars === null ? { method: "DELETE" } : { method: "PUT", json: { stars } };
    const { ok, status, json, trouble } = await send(late ? `${address}?${new URLSearchParams(late)}` : address, options);
    if (ok) return { stars };
    if (status !== 409) return { trouble, refusal: !trouble && json?.detail };
    const newer = await send(address);
    if (!newer.ok && newer.trouble !== "gone") return { trouble: newer.trouble };
    return { stars: newer.ok ? (newer.json.stars ?? true) : null, refusal: json.detail };
  }

  // The page is going, so a choice queued behind a request cannot wait for its turn.
  #sendWaiting() {
    for (const [item, sent] of this.#inFlight) {
      const choice = this.#unsaved.get(item);
      if (choice === sent) continue;
      this.#request(item, choice);
      choice.at = Date.now() + LANDING_MS; // or the one before it, arriving last, would pass for newer
    }
    this.#remember();
  }

  #changed(...news) {
    this.#remember();
    const trouble = [...this.#unsaved.values()].find((choice) => choice.trouble)?.trouble;
    report(this, "unsaved", trouble, () => this.retry());
    this.hear(...news);
  }

  #remember() {
    const unsaved = [...this.#unsaved].map(([item, choice]) => [item, { ...choice, at: choice.at ?? Date.now() }]);
    try {
      sessionStorage.setItem(this.key, JSON.stringify([...new Map([...this.#confirmed, ...unsaved])]));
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
