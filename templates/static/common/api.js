// Calls the service, and turns each way of failing into a plain sentence.

import { counted, number, suffix } from "./format.js";
import { askForKey, authorization } from "./key.js";

const server = document.body.dataset;
export const MAX_BODY_BYTES = Number(server.maxBodyBytes);
export const MEDIA_TYPES = JSON.parse(server.mediaTypes);
// A server that is alive reports its own deadline first.
const PATIENCE_SECONDS = Math.ceil(Number(server.deadlineSeconds)) + 10;
const DOWN = "The server can't be reached. Your work is still here.";

export class Failure extends Error {
  constructor(message, { passing = false, status = 0, retryAfter = 0 } = {}) {
    super(message);
    this.passing = passing; // whether the same request may work later
    this.status = status;
    this.retryAfter = retryAfter;
  }
}

export const asJson = (body) => new TextEncoder().encode(JSON.stringify(body));

export const getModels = async (signal) => (await call("models", { signal })).models;

export const postAnswer = (request, signal) => post("answer", asJson(request), signal);

export const postTable = (request, signal) => post("answer/table", asJson(request), signal);

export const postWorkbook = (request, signal) =>
  post("table/workbook", asJson(request), signal, { read: "blob" });

export const postFields = (file, signal) => postFile("table/fields", file, signal);

export const postDocument = (file, signal) => postFile("extract", file, signal);

async function postFile(path, file, signal) {
  // Sending a file that has gone would fail just as if the server were down.
  await file.slice(0, 1).arrayBuffer().catch(() => {
    throw new Failure("The file has been moved or changed since it was chosen.");
  });
  const type = MEDIA_TYPES[suffix(file.name)] ?? "application/octet-stream";
  return post(path, file, signal, { type });
}

async function post(path, body, signal, { type = "application/json", read } = {}) {
  // A server that refuses a body half-way may hang up, which would look like one that is down.
  const size = body.size ?? body.length;
  if (size > MAX_BODY_BYTES) {
    const sizes = `${number(size)} bytes; the limit is ${number(MAX_BODY_BYTES)}`;
    throw new Failure(`Too large for this server: ${sizes}.`, { status: 413 });
  }
  return call(path, { method: "POST", body, signal, headers: { "Content-Type": type } }, read);
}

async function call(path, options, read = "json") {
  const { response, reply } = await exchange(path, options, read);
  if (response.status === 401 && (await askForKey())) return call(path, options, read);
  if (response.ok && reply) return reply;
  throw failure(response, reply?.error);
}

/** The time limit covers the reply's body too. */
async function exchange(path, options, read) {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), 1000 * PATIENCE_SECONDS);
  const signal = AbortSignal.any([late.signal, options.signal].filter(Boolean));
  const headers = { ...options.headers, ...authorization() };
  const response = await fetch(path, { ...options, headers, signal }).catch(() => null);
  const reply = await response?.[response.ok ? read : "json"]().catch(() => null);
  clearTimeout(timer);
  if (late.signal.aborted) {
    const silence = `The server did not reply in ${counted(PATIENCE_SECONDS, "second")}.`;
    throw new Failure(`${silence} Your work is still here.`, { passing: true });
  }
  if (!response) throw new Failure(DOWN, { passing: true });
  return { response, reply };
}

function failure({ status, headers }, error) {
  const cause = error?.replace(/^context\b/, "the text").replace(/^(file|question)\b/, "the $1");
  const retryAfter = Number(headers.get("Retry-After"));
  const wait = retryAfter ? counted(retryAfter, "second") : "a moment";
  const passing = {
    401: "This server answers only with its key.",
    429: `The server is busy. Try again in ${wait}.`,
    500: "The server failed on this request. Your work is still here.",
    503: "The server is not ready to answer. Your work is still here.",
    504: "The server took too long. Try again, or with a shorter text.",
  };
  if (status === 413) {
    return new Failure(`Too large for this server${cause ? `: ${cause}` : "."}`, { status });
  }
  if (cause && !passing[status]) {
    return new Failure(cause[0].toUpperCase() + cause.slice(1), { status });
  }
  return new Failure(passing[status] ?? DOWN, { passing: true, status, retryAfter });
}
