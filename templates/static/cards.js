// A card for each model's reply: its answer or best guess, and its other candidates.

import { button, byId, choose, element, span } from "./dom.js";
import { percent } from "./format.js";
import { pageOf } from "./viewer.js";

export const SIDES = ["first", "second"];
export const NO_ANSWER = "The text doesn't say";

/** `jump(side, rank)` is called when a candidate is picked. */
export function showCards(replies, jump) {
  const cards = replies.map((reply, side) => card(reply, side, replies.length > 1, jump));
  byId("cards").replaceChildren(...cards);
}

function card(reply, side, comparing, jump) {
  const node = element("div", { className: `card panel ${SIDES[side]}` });
  const pick = (rank, className, ...children) => {
    const picked = () => {
      choose(node, control);
      jump(side, rank);
    };
    const control = button(className, picked, ...children);
    return control;
  };
  const row = (candidate, rank) => {
    const facts = [place(candidate), percent(candidate.score)].filter(Boolean).join(" · ");
    return element("li", {}, pick(rank, "", span("what", candidate.answer), span("fact", facts)));
  };
  const rows = reply.candidates.map(row);
  const list = (title, items) =>
    items.length ? [element("h3", {}, title), element("ol", { className: "rows" }, ...items)] : [];

  if (comparing) node.append(element("h3", { className: "model" }, reply.model));
  if (reply.answer === null) {
    const title = rows.length > 1 ? "Best guesses" : "Best guess";
    node.append(element("p", { className: "verdict none" }, NO_ANSWER), ...list(title, rows));
  } else {
    const verdict = pick(0, "verdict", span("", reply.answer));
    node.append(verdict, confidence(reply), ...list("Other candidates", rows.slice(1)));
  }
  choose(node, node.querySelector("button"));
  return node;
}

const place = (candidate) => (pageOf(candidate) ? `page ${pageOf(candidate)}` : "");

function confidence(reply) {
  const gauge = element("span", { className: "gauge" });
  gauge.style.setProperty("--share", reply.score);
  const facts = [`${percent(reply.score)} confidence`, place(reply)].filter(Boolean).join(" · ");
  return element("p", { className: "confidence" }, gauge, facts);
}

/** The reply in a sentence, for a screen reader. */
export function summary(reply) {
  const [best] = reply.candidates;
  const facts = [best.answer, `${percent(best.score)} confidence`, place(best)].filter(Boolean);
  const lead = reply.answer === null ? `: ${NO_ANSWER}. Best guess` : " answers";
  return `${reply.model}${lead}: ${facts.join(", ")}.`;
}
