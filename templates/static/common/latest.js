// Lets only the newest of several requests have a say.

export class Latest {
  #controller = new AbortController();

  /** Aborts the request before. Check `signal.aborted` after every wait. */
  start() {
    this.cancel();
    this.#controller = new AbortController();
    return this.#controller.signal;
  }

  cancel() {
    this.#controller.abort();
  }
}
