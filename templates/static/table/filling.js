// Reads the files and fills in the cells, a few rows at a time, until done or stopped.

import { postTable } from "../common/api.js";
import { isUnread, readRow } from "./documents.js";
import { announce, rows, sheet, waitingColumns } from "./sheet.js";

const READERS = 2;
const BATCH = { cells: 40, characters: 20_000 };
const MAY_WORK_IN_PARTS = [413, 500, 504];
let running = null;

export const isRunning = () => running !== null;

export const needsAnswers = (row) => row.text !== null && !row.error && waitingColumns(row).length > 0;

export function stop() {
  running?.abort();
  running = null;
  announce([]);
}

/** Takes over from any run before. Resolves to whether it got to the end, or rejects with why not. */
export async function run() {
  running?.abort();
  const { signal } = (running = new AbortController());
  announce([]);
  const unread = rows().filter(isUnread);
  let answering = Promise.resolve();
  // Answers follow one another, while files are read ahead of them.
  const answerSoon = () => (answering = answering.then(() => answerAll(signal)));
  const failed = Promise.withResolvers();
  const read = async () => {
    while (unread.length && !signal.aborted) {
      const row = unread.shift();
      if (!row.removed) await patiently(() => readRow(row, signal), signal);
      answerSoon().catch(failed.reject);
    }
  };
  try {
    answerSoon().catch(failed.reject);
    await Promise.race([failed.promise, Promise.all(Array.from({ length: READERS }, read))]);
    await answering;
    return !signal.aborted;
  } catch (error) {
    if (signal.aborted) return false;
    throw error;
  } finally {
    if (!signal.aborted) stop();
  }
}

/** Waits for as long as a busy server asks, and tries again. */
async function patiently(request, signal) {
  while (!signal.aborted) {
    try {
      return await request();
    } catch (error) {
      if (error.status !== 429) throw error;
      await new Promise((resolve) => setTimeout(resolve, 1000 * (error.retryAfter || 1)));
    }
  }
}

async function answerAll(signal) {
  while (!signal.aborted) {
    const waiting = rows().filter(needsAnswers);
    if (!waiting.length) return;
    await answer(nextBatch(waiting), waitingColumns(waiting[0]), signal);
  }
}

/** The first row, and those after it that lack the same cells, up to a moment's work. */
function nextBatch([first, ...rest]) {
  const [batch, lacking] = [[first], (row) => String(waitingColumns(row).map(({ key }) => key))];
  let characters = first.text.length;
  for (const row of rest) {
    characters += row.text.length;
    const cells = (batch.length + 1) * waitingColumns(first).length;
    if (cells > BATCH.cells || characters > BATCH.characters || lacking(row) !== lacking(first)) break;
    batch.push(row);
  }
  return batch;
}

const halves = (list) => [list.slice(0, list.length >> 1), list.slice(list.length >> 1)];

async function answer(batch, columns, signal) {
  try {
    const reply = await patiently(() => postTable(request(batch, columns), signal), signal);
    if (signal.aborted) return;
    reply.rows.forEach(({ error, fields }, at) => {
      batch[at].error = error;
      if (error) return;
      for (const { key, name, version } of columns) batch[at].found[key] = { version, cell: fields[name] };
    });
  } catch (error) {
    const named = (_, place) => `The field “${columns[place - 1].name}”`;
    if (error.status) error.message = error.message.replace(/^Field (\d+)/, named);
    if (signal.aborted || !MAY_WORK_IN_PARTS.includes(error.status)) throw error;
    if (batch.length > 1) {
      for (const half of halves(batch)) await answer(half, columns, signal);
    } else if (columns.length > 1) {
      for (const half of halves(columns)) if (!batch[0].error) await answer(batch, half, signal);
    } else batch[0].error = error.message;
  }
  announce(batch);
}

export const apiField = ({ name, question, type }) => ({ name, question, type });

function request(batch, columns) {
  const { model, exact, dateOrder } = sheet().askedWith;
  return {
    fields: columns.map(apiField),
    documents: batch.map(({ name, text, pageStarts }) => ({ id: name, text, page_starts: pageStarts })),
    ...(model && { model }),
    ...(exact && { exact }),
    ...(dateOrder && { date_order: dateOrder }),
  };
}
