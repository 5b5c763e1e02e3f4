// The questions already asked of the text, newest first.
// An entry is {question, models, exact, explain, revision, replies}, with a reply for each model.

import { button, byId, element, span } from "../common/dom.js";
import { facts } from "../common/format.js";
import { changed } from "../storage/store.js";
import { alwaysAnswers, outcome } from "./replies.js";
import { source } from "./source.js";

const identity = ({ question, models, exact }) => JSON.stringify([question, models, exact]);

const placeOf = (asked) => source().asked.findIndex((entry) => identity(entry) === identity(asked));

export const isFresh = (entry) => entry.revision === source().revision;

/** The entry that already holds all that asking would give, if there is one. */
export function answered(asked) {
  const entry = source().asked[placeOf(asked)];
  return entry && isFresh(entry) && (entry.explain || !asked.explain) ? entry : null;
}

/** A question that is asked again in the same way keeps its place. */
export function remember(entry) {
  const place = placeOf(entry);
  if (place < 0) source().asked.unshift(entry);
  else source().asked[place] = entry;
  changed();
  return entry;
}

export function showHistory(current, pick) {
  const { asked } = source();
  const list = byId("history-list");
  const hadFocus = list.contains(document.activeElement);
  const rows = asked.map((entry) => {
    const lines = entry.replies.flatMap((reply) => [
      span("outcome", isFresh(entry) ? outcome(reply) : "Ask again"),
      span("fact", facts(reply.model, entry.exact && "exact", alwaysAnswers(reply) && "always answers")),
    ]);
    const row = button("", () => pick(entry), span("what", entry.question), ...lines);
    row.setAttribute("aria-current", entry === current);
    return row;
  });
  list.replaceChildren(...rows.map((row) => element("li", {}, row)));
  byId("history").hidden = !rows.length;
  if (hadFocus) (rows[asked.indexOf(current)] ?? byId("question")).focus({ preventScroll: true });
}
