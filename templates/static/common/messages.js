// Notices and problems, in regions that a screen reader announces.

import { Failure } from "./api.js";
import { button, byId, element, span } from "./dom.js";

/** `action` is [label, what it does]. */
export function say(region, text, action) {
  const className = region.getAttribute("role") === "alert" ? "notice problem" : "notice";
  const offer = action && button("", action[1], action[0]);
  region.replaceChildren(element("p", { className }, span("", text), offer));
}

export function complain(region, error, retry, subject = "") {
  if (!(error instanceof Failure)) throw error;
  say(region, subject + error.message, error.passing && ["Try again", retry]);
}

export const hush = (...regions) => regions.forEach((region) => region.replaceChildren());

/** For screen readers only: what the eye gets from the marks. */
export function speak(text) {
  byId("spoken").textContent = text;
}
