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

const wasNeverRead = (row) => row.text === null && problemOf(row);

const isHidden = (path) => /\/(\.|~\$)/.test(path);

/** Takes a list of {file, path, inFolder}. Returns the paths in folders that are no documents. */
export function addRows(added) {
  const visible = added.filter(({ path, inFolder }) => !(inFolder && isHidden(path)));
  const wanted = ({ file, path, inFolder }) => !inFolder || !file || suffix(path) in MEDIA_TYPES;
  const failed = new Map(rows().filter(wasNeverRead).map((row) => [row.path, row]));
  for (const { file, path } of visible.filter(wanted).sort((a, b) => inOrder(a.path, b.path))) {
    const again = failed.get(path);
    const row = again ?? newRow(path);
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
  if (row.text !== null) setApart(row);
  announce(row.removed ? undefined : [row]);
}

/** A file that was added twice has one row. Another file of the same name gets a number. */
function setApart(row) {
  const others = rows().filter((other) => other !== row && other.text !== null);
  row.removed ||= others.some(({ path, text }) => path === row.path && text === row.text);
  for (let copy = 2; others.some(({ name }) => name === row.name); copy++) {
    row.name = row.path.replace(/(\.[^./]*)?$/, ` (${copy})$1`);
  }
}

guardLeaving(() => rows().some(isUnread));
