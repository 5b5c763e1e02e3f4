// The models that the server has.

import { getModels } from "./api.js";

export const ALWAYS_ANSWERS = "This reader always answers, even when the text doesn't say.";
const listeners = [];
let models = [];

export const onModels = (listener) => listeners.push(listener);

export const modelNamed = (name) => models.find((model) => model.name === name);

/** Asks the server until it has once replied. */
export async function loadModels(signal) {
  if (models.length) return;
  const served = await getModels(signal);
  if (models.length) return;
  models = served;
  for (const listener of listeners) listener(models);
}

/** `name` if the server has that model, or else its default. */
export const servedName = (name) => (modelNamed(name) ?? models.find((m) => m.default))?.name;

export const modelOptions = () => models.map((model) => new Option(model.name, model.name));
