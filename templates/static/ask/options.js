// The form's choices: the question, a model, a second one to compare it with, and the switches.

import { byId } from "../common/dom.js";
import { modelNamed, modelOptions, onModels, servedName } from "../common/models.js";
import { changed, state } from "../storage/store.js";

const TOP_K = Math.min(4, Number(document.body.dataset.maxTopK));
const [input, first, second] = [byId("question"), byId("model"), byId("compare")];
const [exact, explain] = [byId("exact"), byId("explain")];

export const options = (state.options ??= { question: "", models: [], exact: false, explain: false });

/** Changes some of the choices. A model that the server no longer has gives way to its default. */
export function setOptions(some) {
  Object.assign(options, some);
  const [main, other] = [servedName(options.models[0]), options.models[1]];
  if (main) options.models = modelNamed(other) && other !== main ? [main, other] : [main];
  input.value = options.question;
  [first.value, second.value] = [options.models[0], options.models[1] ?? ""];
  for (const option of second.options) option.disabled = option.value === first.value;
  [exact.checked, explain.checked] = [options.exact, options.explain];
}

/** What `question` would be asked with now. */
export const asking = (question) => ({
  question,
  models: options.models,
  exact: options.exact,
  explain: options.explain && Boolean(modelNamed(options.models[0])?.explains),
});

/** The body of POST /answer for each model. */
export const requestsFor = ({ question, models, exact, explain }, context) =>
  models.map((model, side) => ({
    question,
    context,
    model,
    top_k: TOP_K,
    ...(exact && { exact }),
    ...(explain && side === 0 && { explain }),
  }));

export function startOptions(listener) {
  setOptions({ question: input.value || options.question });
  input.oninput = () => {
    options.question = input.value;
    changed();
  };
  first.onchange = second.onchange = exact.onchange = explain.onchange = () => {
    const models = first.value ? [first.value, second.value] : options.models;
    setOptions({ models, exact: exact.checked, explain: explain.checked });
    changed();
    listener();
  };
  onModels((models) => {
    first.replaceChildren(...modelOptions());
    second.replaceChildren(new Option("none", ""), ...modelOptions());
    byId("compare-option").hidden = models.length < 2;
    setOptions({});
  });
}
