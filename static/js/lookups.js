// Replaces the link to Wikidata's matches with the matches, once it is in view and the typing has paused.

import { send } from "./send.js";

const PAUSE_MS = 700;

class Offers extends HTMLElement {
  #link = null;
  #timer;
  #watcher = new IntersectionObserver((changes) => {
    clearTimeout(this.#timer);
    if (changes.at(-1).isIntersecting) this.#timer = setTimeout(() => this.#load(), PAUSE_MS);
  });

  connectedCallback() {
    this.#link = this.querySelector("a");
    this.#watcher.observe(this);
    this.addEventListener("click", (event) => {
      if (!event.target.closest("[data-again]")) return;
      event.preventDefault();
      this.#load();
    });
  }

  disconnectedCallback() {
    clearTimeout(this.#timer);
    this.#watcher.disconnect();
  }

  async #load() {
    this.disconnectedCallback();
    const hadFocus = this.contains(document.activeElement);
    this.replaceChildren(Object.assign(document.createElement("p"), { className: "quiet", role: "status", textContent: this.dataset.waiting }));
    const { ok, page } = await send(this.#link.href);
    this.replaceChildren(...(ok ? page.getElementById("offers").children : [this.#link]));
    if (hadFocus) this.querySelector("a, button")?.focus();
  }
}

customElements.define("wikidata-offers", Offers);
