// Shows one asked question: its cards, its marks in the text, and why.

import { SIDES, showCards, summary } from "./cards.js";
import { copyAsCurl } from "./curl.js";
import { byId } from "./dom.js";
import { speak } from "./messages.js";
import { setReading } from "./source.js";
import { reveal, setMarks, surroundings } from "./viewer.js";
import { heatMarks, hideWhy, showWhy } from "./why.js";

let shown = null;
let ranks = []; // which candidate of each reply is marked

export const shownEntry = () => shown;

/** An entry is {question, text, requests, replies}, with a request and a reply for each model. */
export function showResult(entry) {
  shown = entry;
  ranks = entry.replies.map(() => 0);
  setReading(true);
  byId("result").hidden = false;
  byId("answered").textContent = entry.question;
  byId("curl").onclick = () => copyAsCurl(entry.requests);
  showCards(entry.replies, jump);
  if (byId("explain").checked) showWhy(entry.replies[0], pickedWord);
  else hideWhy();
  mark();
  reveal("mark.first");
  speak(entry.replies.map(summary).join(" "));
}

export function hideResult() {
  if (shown) setMarks([]);
  shown = null;
  byId("result").hidden = true;
  hideWhy();
}

function mark() {
  setReading(true);
  const answers = shown.replies.map((reply, side) => {
    const guess = reply.answer === null || ranks[side] > 0;
    return { ...reply.candidates[ranks[side]], kind: SIDES[side] + (guess ? " guess" : "") };
  });
  setMarks([...answers, ...heatMarks()]);
}

function jump(side, rank) {
  ranks[side] = rank;
  mark();
  reveal(`mark.${SIDES[side]}`);
  speak(`In the text: ${surroundings(shown.replies[side].candidates[rank])}`);
}

function pickedWord() {
  mark();
  reveal(".hottest", { page: false });
}
