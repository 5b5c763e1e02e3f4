// Saves the table as the workbook that the server makes of it.

import { MAX_BODY_BYTES, asJson, postWorkbook } from "../common/api.js";
import { element } from "../common/dom.js";
import { problemOf } from "./documents.js";
import { apiField } from "./filling.js";
import { EMPTY, cellOf, isChecked, rows, sheet, waitingColumns } from "./sheet.js";

const MAX_CELLS = Number(document.body.dataset.maxWorkbookCells);
const KEEP_MS = 60_000;

/** Returns the number of workbooks, which is more than one if the server's limits ask for it. */
export async function download(signal) {
  const { columns, askedWith } = sheet();
  const common = { fields: columns.map(apiField), date_order: askedWith.dateOrder || null };
  const room = MAX_BODY_BYTES - asJson({ ...common, rows: [] }).length;
  const parts = split(rows().map(line), room, Math.floor(MAX_CELLS / columns.length));
  const workbooks = [];
  for (const part of parts) workbooks.push(await postWorkbook({ ...common, rows: part }, signal));
  workbooks.forEach((workbook, at) => {
    const href = URL.createObjectURL(workbook);
    const name = parts.length > 1 ? `results-${at + 1}-of-${parts.length}` : "results";
    element("a", { href, download: `${name}.xlsx` }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
  });
  return parts.length;
}

function line(row) {
  const cells = sheet().columns.map((column) => [column.name, cellOf(row, column) ?? EMPTY]);
  // Without a word, these would pass for fields that the document lacks.
  const waiting = waitingColumns(row).map(({ name }) => name);
  return {
    id: row.name,
    error: problemOf(row) ?? (waiting.length ? `Not filled in: ${waiting.join(", ")}.` : null),
    notes: row.notes,
    text: row.text,
    page_starts: row.pageStarts,
    checked: isChecked(row),
    fields: Object.fromEntries(cells),
  };
}

function split(lines, mostBytes, mostLines) {
  const parts = [];
  let bytes = Infinity;
  for (const next of lines) {
    const size = asJson(next).length + ",".length;
    if (bytes + size > mostBytes || parts.at(-1).length === mostLines) {
      parts.push([]);
      bytes = 0;
    }
    parts.at(-1).push(next);
    bytes += size;
  }
  return parts;
}
