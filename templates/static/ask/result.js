// Shows one asked question: its cards, its marks in the text, and why.

import { byId } from "../common/dom.js";
import { hush, speak } from "../common/messages.js";
import { SIDES, TAGS, showCaption, showCards, summary } from "./cards.js";
import { copyAsCurl } from "./curl.js";
import { options, requestsFor } from "./options.js";
import { hasAnswer, likely } from "./replies.js";
import { setReading, source, viewer } from "./source.js";
import { heatMarks, hideWhy, showWhy } from "./why.js";

let shown = null;
let ranks = []; // which candidate of each reply is marked

export const shownEntry = () => shown;

export function showResult(entry) {
  shown = entry;
  ranks = entry.replies.map(() => 0);
  setReading(true);
  byId("result").hidden = false;
  byId("answered").textContent = entry.question;
  byId("curl").onclick = () => copyAsCurl(requestsFor(entry, source().text));
  hush(byId("curl-hint"));
  showCards(entry.replies, jump);
  if (options.explain) showWhy(entry.replies[0], pickedWord);
  else hideWhy();
  mark();
  revealResult();
  speak(entry.replies.map(summary).join(" "));
}

export function revealResult() {
  if (!shown) return;
  if (viewer.view.querySelector("mark.first")) viewer.reveal("mark.first");
  else if (viewer.view.querySelector("mark")) viewer.reveal("mark");
  else byId("cards").scrollIntoView({ block: "nearest" });
}

export function hideResult() {
  if (shown) viewer.setMarks([]);
  shown = null;
  byId("result").hidden = true;
  hush(byId("caption"));
  hideWhy();
}

function mark() {
  setReading(true);
  const answers = shown.replies.flatMap((reply, side) => {
    const candidate = likely(reply)[ranks[side]];
    const guess = !hasAnswer(reply) || ranks[side] > 0;
    const tag = shown.replies.length > 1 && TAGS[side];
    return candidate ? { ...candidate, kind: SIDES[side], guess, tag } : [];
  });
  viewer.setMarks([...answers, ...heatMarks()]);
  showCaption(shown.replies, ranks);
}

function jump(side, rank) {
  ranks[side] = rank;
  mark();
  viewer.reveal(`mark.${SIDES[side]}`);
  speak(`In the text: ${viewer.surroundings(likely(shown.replies[side])[rank])}`);
}

function pickedWord() {
  mark();
  viewer.reveal(".hottest", { page: false });
}
