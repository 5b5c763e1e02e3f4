// For each word of the question, the words of the text that the model attended to.

import { button, byId, choose, element } from "./dom.js";
import { percent } from "./format.js";
import { textOf } from "./viewer.js";

const WORDS_NAMED = 5;
const [words, list] = [byId("why-words"), byId("why-list")];
let heat = [];

export const heatMarks = () => heat;

export function hideWhy() {
  byId("why").hidden = true;
  heat = [];
}

/** `picked` is called when the user picks another word. */
export function showWhy({ model, explanation }, picked) {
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
  const lengths = explanation.map(({ word }) => word.length);
  const longest = lengths.indexOf(Math.max(...lengths));
  select(explanation[longest], chips[longest]);
}

function select({ word, attention }, chip) {
  choose(words, chip);
  const most = Math.max(...attention.map(({ weight }) => weight));
  heat = attention.map(({ start, end, weight }) => ({ start, end, heat: weight / most }));
  const named = attention
    .slice(0, WORDS_NAMED)
    .flatMap((to, at) => [at ? ", " : "", element("b", {}, textOf(to)), `\xa0${percent(to.weight)}`]);
  list.replaceChildren(`“${word}” attends to `, ...named, ".");
}
