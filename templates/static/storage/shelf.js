// The text or table that is in use, and a list of those that it replaced.

import { button, byId, element, span } from "../common/dom.js";
import { changed, state } from "./store.js";

export class Shelf {
  #held;
  #kind;

  /**
   * `name` is the id of the list's section. `kind` has `blank()`, `worthKeeping(item)`,
   * `describe(item)`, which gives a title and a fact, and `bringBack(item)`.
   */
  constructor(name, kind) {
    this.#held = state[name] ??= { current: kind.blank(), earlier: [] };
    this.#kind = kind;
    this.section = byId(name);
  }

  get current() {
    return this.#held.current;
  }

  get earlier() {
    return this.#held.earlier;
  }

  /** Returns the item that `next` replaces, if that was worth keeping. */
  use(next) {
    const kept = this.#kind.worthKeeping(this.current) ? [this.current] : [];
    this.#held.current = next;
    this.#list([...kept, ...this.earlier.filter((item) => item !== next)]);
    return kept[0];
  }

  show() {
    const rows = this.earlier.map((item) => {
      const [title, fact] = this.#kind.describe(item);
      const open = () => this.#kind.bringBack(item);
      const forget = button("quiet", () => this.#forget(item, title), "Forget");
      forget.ariaLabel = `Forget ${title}`;
      return element("li", {}, button("", open, span("what", title), span("fact", fact)), forget);
    });
    this.section.querySelector("ul").replaceChildren(...rows);
    this.section.hidden = !rows.length;
  }

  #forget(item, title) {
    if (!confirm(`Forget “${title}” for good?`)) return;
    this.#list(this.earlier.filter((other) => other !== item));
    this.section.querySelector("button")?.focus();
  }

  #list(earlier) {
    this.#held.earlier = earlier;
    changed();
    this.show();
  }
}
