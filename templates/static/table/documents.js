// Turns added files into rows, and has the server read them.

import { Failure, MEDIA_TYPES, postDocument } from "../common/api.js";
import { suffix } from "../common/format.js";
import { guardLeaving } from "../storage/store.js";
import { announce, newRow, rows, sheet } from "./sheet.js";

const inOrder = new Intl.Collator("en", { numeric: true }).compare;
const files = new WeakMap(); // from a row to its file, until that is read; a reload loses these

export const isUnread = (row) => row.text === null && !row.error && files.has(row);

/** Why a row has no answers and will get none, if that is so. */
export function problemOf(row) {
  if (row.error || row.text !== null || files.has(row)) return row.error;
  return "The page was reloaded before this file was read. Add it again.";
}

const isHidden = (path) => /\/(\.|~\$)/.test(path);

/** Takes a list of {file, path, inFolder}. Returns the paths in folders that are no documents. */
export function addRows(added) {
  const visible = added.filter(({ path, inFolder }) => !(inFolder && isHidden(path)));
  const wanted = ({ file, path, inFolder }) => !inFolder || !file || suffix(path) in MEDIA_TYPES;
  const failed = new Map(rows().filter(problemOf).map((row) => [row.name, row]));
  for (const { file, path } of visible.filter(wanted).sort((a, b) => inOrder(a.path, b.path))) {
    const again = failed.get(path)?.text === null && failed.get(path);
    const row = again || newRow(path);
    failed.delete(path);
    if (!again) sheet().rows.push(row);
    row.error = file ? null : "The browser could not open it.";
    if (file) files.set(row, file);
    sheet().own = true;
  }
  announce();
  return visible.filter((item) => !wanted(item)).map(({ path }) => path);
}

/** Lets files that failed for a passing reason be tried again. */
export function forgivePassingErrors() {
  for (const row of rows()) if (row.text !== null || files.has(row)) row.error = null;
}

/** Throws a Failure that is not this file's own. */
export async function readRow(row, signal) {
  try {
    const { text, page_starts: pageStarts, notes } = await postDocument(files.get(row), signal);
    if (signal.aborted) return;
    Object.assign(row, { text, pageStarts, notes });
    files.delete(row);
  } catch (error) {
    const own = error instanceof Failure && (!error.passing || [500, 504].includes(error.status));
    if (!own || signal.aborted) throw error;
    row.error = error.message;
    if (!error.passing) files.delete(row);
  }
  const [before, namesakes] = [row.name, rows().filter((other) => isNamesake(row, other))];
  row.removed ||= namesakes.some(({ text }) => text === row.text);
  const taken = (name) => namesakes.some((other) => other.name === name);
  for (let copy = 2; taken(row.name); copy++) row.name = numbered(before, copy);
  announce(row.removed ? undefined : [row]);
}

const COPY = / \(\d+\)(?=(\.[^./]*)?$)/;

const isNamesake = (row, other) =>
  other !== row && other.text !== null && other.name.replace(COPY, "") === row.name.replace(COPY, "");

const numbered = (name, copy) => name.replace(COPY, "").replace(/(\.[^./]*)?$/, ` (${copy})$1`);

guardLeaving(() => rows().some(isUnread));
