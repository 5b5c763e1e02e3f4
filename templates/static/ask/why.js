// For each word of the question, the words of the text that the model attended to.

import { button, byId, choose, element } from "../common/dom.js";
import { percent } from "../common/format.js";
import { viewer } from "./source.js";

const WORDS_NAMED = 5;
const LEAST_NAMED = 0.01;
const NEAR = 40; // characters from the answer at which attention counts for half
const FUNCTION_WORDS = new Set(
  `what which who whom whose when where why how many much long often a an the this that these those
  is are was were be been being am do does did has have had can could may might must shall should
  will would i you he she it we they me him her us them my your his its our their there of in on at
  to for from by with about as into if and or not no any please tell`.split(/\s+/),
);
const [words, list] = [byId("why-words"), byId("why-list")];
let heat = [];

export const heatMarks = () => heat;

export function hideWhy() {
  byId("why").hidden = true;
  heat = [];
}

/** `picked` is called when the user picks another word. */
export function showWhy({ model, explanation, candidates }, picked) {
  byId("why").hidden = false;
  byId("why-hint").textContent = explanation
    ? `Pick a word to see where ${model} looked for it.`
    : `${model} does not report its attention.`;
  heat = [];
  list.replaceChildren();
  const chips = (explanation ?? []).map((word, at) =>
    button("", () => (select(word, chips[at]), picked()), word.word),
  );
  words.replaceChildren(...chips);
  if (!chips.length) return;
  const worth = explanation.map((word) => explains(word, candidates[0]));
  const best = worth.indexOf(Math.max(...worth));
  select(explanation[best], chips[best]);
}

/** How much of a word's attention falls at the answer. Any word with content beats any without. */
function explains({ word, attention }, answer) {
  const near = attention.reduce((sum, { start, end, weight }) => {
    const distance = Math.max(answer.start - end, start - answer.end, 0);
    return sum + weight / (1 + distance / NEAR);
  }, 0);
  const stem = word.toLowerCase().match(/[\p{L}\p{N}]+/u)?.[0]; // "what" of "What's"
  return near + (stem && !FUNCTION_WORDS.has(stem) ? 1 : 0);
}

function select({ word, attention }, chip) {
  choose(words, chip);
  const most = Math.max(...attention.map(({ weight }) => weight));
  heat = attention.map(({ start, end, weight }) => ({ start, end, heat: weight / most }));
  const named = attention
    .filter(({ weight }, at) => at === 0 || (at < WORDS_NAMED && weight >= LEAST_NAMED))
    .map((to) => [element("b", {}, viewer.textOf(to)), `\xa0${percent(to.weight)}`])
    .flatMap((parts, at) => (at ? [", ", ...parts] : parts));
  list.replaceChildren(`“${word}” attends to `, ...named, ".");
}
