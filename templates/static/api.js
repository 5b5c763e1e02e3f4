// Calls the service, and turns each way of failing into a plain sentence.

import { counted, number } from "./format.js";
import { askForKey, authorization } from "./key.js";

const MAX_BODY_BYTES = Number(document.body.dataset.maxBodyBytes);
const DOWN = "The server can't be reached. Your text is still here.";

export class Failure extends Error {
  constructor(message, { passing = false } = {}) {
    super(message);
    this.passing = passing; // whether the same request may work later
  }
}

export const getModels = async () => (await call("models")).models;

export const postAnswer = (request, signal) =>
  post("answer", new Blob([JSON.stringify(request)]), "application/json", signal);

export const postFile = (file, mediaType, signal) => post("extract", file, mediaType, signal);

async function post(path, body, mediaType, signal) {
  // A server that refuses a body half-way may hang up, which would look like one that is down.
  if (body.size > MAX_BODY_BYTES) {
    const sizes = `${number(body.size)} bytes; the limit is ${number(MAX_BODY_BYTES)}`;
    throw new Failure(`Too large for this server: ${sizes}.`);
  }
  return call(path, { method: "POST", body, signal, headers: { "Content-Type": mediaType } });
}

async function call(path, options = {}) {
  const headers = { ...options.headers, ...authorization() };
  const response = await fetch(path, { ...options, headers }).catch(() => null);
  if (!response) throw new Failure(DOWN, { passing: true });
  if (response.status === 401 && (await askForKey())) return call(path, options);
  const reply = await response.json().catch(() => null);
  if (response.ok && reply) return reply;
  throw failure(response, reply?.error);
}

function failure({ status, headers }, error) {
  const cause = error?.replace(/^context\b/, "the text").replace(/^(file|question)\b/, "the $1");
  const seconds = Number(headers.get("Retry-After"));
  if (status === 413) return new Failure(`Too large for this server${cause ? `: ${cause}` : "."}`);
  if (cause && (status === 404 || status === 422)) {
    return new Failure(cause[0].toUpperCase() + cause.slice(1));
  }
  const passing = {
    401: "This server answers only with its key.",
    429: `The server is busy. Try again in ${seconds ? counted(seconds, "second") : "a moment"}.`,
    500: "The server failed on this request. Your text is still here.",
    503: "The server is not ready to answer. Your text is still here.",
    504: "The server took too long. Try again, or with a shorter text.",
  };
  return new Failure(passing[status] ?? DOWN, { passing: true });
}
