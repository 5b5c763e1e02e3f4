// A card for each model's reply, and a line for each over the text, which says what its mark is.

import { button, byId, choose, element, span } from "../common/dom.js";
import { facts, percent } from "../common/format.js";
import { ALWAYS_ANSWERS } from "../common/models.js";
import { alwaysAnswers, hasAnswer, likely, outcome } from "./replies.js";
import { viewer } from "./source.js";

export const SIDES = ["first", "second"];
export const TAGS = ["A", "B"];

const name = (reply, side) => [span("tag", TAGS[side]), " ", span("model", reply.model)];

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
  const rows = likely(reply).map((candidate, rank) => {
    const fact = span("fact", facts(viewer.place(candidate), percent(candidate.score)));
    return element("li", {}, pick(rank, "", span("what", candidate.answer), fact));
  });
  const list = (title, items) =>
    items.length ? [element("h3", {}, title), element("ol", { className: "rows" }, ...items)] : [];

  if (comparing) node.append(element("h3", { className: "name" }, ...name(reply, side)));
  if (hasAnswer(reply)) {
    node.append(pick(0, "verdict", span("", reply.answer)), confidence(reply));
    if (alwaysAnswers(reply)) node.append(element("p", { className: "caution" }, ALWAYS_ANSWERS));
    node.append(...list("Other candidates", rows.slice(1)));
  } else {
    const title = rows.length > 1 ? "Best guesses" : "Best guess";
    node.append(element("p", { className: "verdict none" }, outcome(reply)), ...list(title, rows));
  }
  choose(node, node.querySelector("button"));
  return node;
}

function confidence(reply) {
  const gauge = element("span", { className: "gauge" });
  gauge.style.setProperty("--share", reply.score);
  const said = facts(`${percent(reply.score)} confidence`, viewer.place(reply));
  return element("p", { className: "confidence" }, gauge, said);
}

/** `ranks` says which candidate of each reply is marked. */
export function showCaption(replies, ranks) {
  const lines = replies.map((reply, side) => {
    const guessing = likely(reply).length && (ranks[side] > 0 || !hasAnswer(reply));
    const remarks = facts(
      guessing && "the mark is only a guess",
      alwaysAnswers(reply) && "this reader always answers",
    );
    const who = replies.length > 1 ? name(reply, side) : [span("model", "Answer")];
    const what = span(hasAnswer(reply) ? "outcome" : "outcome none", outcome(reply));
    return element("p", { className: SIDES[side] }, ...who, what, remarks && span("remark", remarks));
  });
  byId("caption").replaceChildren(...lines);
}

/** The reply in a sentence, for a screen reader. */
export function summary(reply) {
  const [best] = likely(reply);
  if (!best) return `${reply.model}: ${outcome(reply)}.`;
  const said = [best.answer, `${percent(best.score)} confidence`, viewer.place(best)].filter(Boolean);
  const lead = hasAnswer(reply) ? " answers" : `: ${outcome(reply)}. Best guess`;
  const caution = alwaysAnswers(reply) ? ` ${ALWAYS_ANSWERS}` : "";
  return `${reply.model}${lead}: ${said.join(", ")}.${caution}`;
}
