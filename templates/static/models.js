// The choice of a model, and of a second one to compare it with.

import { getModels } from "./api.js";
import { byId } from "./dom.js";

const [first, second] = [byId("model"), byId("compare")];
let models = [];
let loading = null;

/** Loads the list once; after a failure, the next call tries again. */
export function loadModels() {
  loading ??= getModels().then(list, (error) => {
    loading = null;
    throw error;
  });
  return loading;
}

function list(served) {
  models = served;
  const options = () => models.map((model) => new Option(model.name));
  first.replaceChildren(...options());
  first.selectedIndex = models.findIndex((model) => model.default);
  second.replaceChildren(new Option("none", ""), ...options());
  byId("compare-option").hidden = models.length < 2;
  keepApart();
}

function keepApart() {
  if (second.value === first.value) second.value = "";
  for (const option of second.options) option.disabled = option.value === first.value;
}

export const chosenModels = () =>
  [first, second].flatMap((select) => models.filter((model) => model.name === select.value));

export function onModelChange(listener) {
  first.onchange = second.onchange = () => {
    keepApart();
    listener();
  };
}
