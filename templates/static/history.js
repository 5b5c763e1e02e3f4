// The questions already asked of the text, newest first.

import { NO_ANSWER } from "./cards.js";
import { button, byId, element, span } from "./dom.js";
import { source } from "./source.js";

/** A question that is asked again keeps its place. */
export function remember(entry) {
  const { asked } = source();
  const place = asked.findIndex(({ question }) => question === entry.question);
  if (place < 0) asked.unshift(entry);
  else asked[place] = entry;
}

export function showHistory(current, pick) {
  const { asked, text } = source();
  const list = byId("history-list");
  const hadFocus = list.contains(document.activeElement);
  const rows = asked.map((entry) => {
    const outcome = entry.text === text ? (entry.replies[0].answer ?? NO_ANSWER) : "Ask again";
    const row = button("", () => pick(entry), span("what", entry.question), span("fact", outcome));
    row.setAttribute("aria-current", entry === current);
    return row;
  });
  list.replaceChildren(...rows.map((row) => element("li", {}, row)));
  byId("history").hidden = !rows.length;
  if (hadFocus) (rows[asked.indexOf(current)] ?? byId("question")).focus({ preventScroll: true });
}
