// The table's data, and every change to it.
//
// `fields` are the lines of the form, and `columns` what they were when last filled in. A column's
// `key` stays when it is renamed, and its `version` changes when its answers might.
// A row has, by key, the cells that the server `found` and those that the user `checked`.

import { counted } from "../common/format.js";
import { Shelf } from "../storage/shelf.js";
import { changed } from "../storage/store.js";

const UNDO_STEPS = 200;
const listeners = [];

export const EMPTY = {
  answer: null,
  value: null,
  score: null,
  review: false,
  start: null,
  end: null,
  page: null,
  sentence: null,
};

export const blankField = () => ({ name: "", question: "", type: "text" });

export const blankSheet = () => ({
  fields: [blankField()],
  options: { model: "", exact: false, dateOrder: "" },
  columns: [],
  retired: [],
  askedWith: null,
  rows: [],
  chosen: null,
  undo: [],
  serial: 0,
  own: false, // whether the user has put any work into it
});

export const shelf = new Shelf("earlier-tables", {
  blank: blankSheet,
  worthKeeping: ({ own }) => own,
  describe: (held) => [
    held.fields.map((field) => field.name || field.question).filter(Boolean).join(", ") || "No fields",
    counted(held.rows.filter((row) => !row.removed).length, "file"),
  ],
  bringBack: useSheet,
});

export const sheet = () => shelf.current;

export const rows = () => sheet().rows.filter((row) => !row.removed);

/** `listener` gets the rows that changed, or nothing if anything may have. */
export const onSheetChange = (listener) => listeners.push(listener);

export function announce(changedRows) {
  changed();
  for (const listener of listeners) listener(changedRows);
}

export function useSheet(next) {
  shelf.use(next);
  announce();
}

export const newRow = (path) => ({
  id: ++sheet().serial,
  path,
  name: path,
  text: null,
  pageStarts: [],
  notes: [],
  error: null,
  found: {},
  checked: {},
  removed: false,
});

/** Makes the columns these {name, question, type}, keeping every cell that still holds. */
export function setColumns(fields) {
  const held = sheet();
  const { model, exact, dateOrder } = held.options;
  const known = new Set([...held.columns, ...held.retired]);
  const take = (fits) => {
    const column = [...known].find(fits);
    known.delete(column);
    return column;
  };
  const namesakes = fields.map(({ name }) => take((column) => column.name === name));
  held.columns = fields.map((field, at) => {
    const sameQuestions = (column) => String(column.question) === String(field.question);
    const before = namesakes[at] ?? take(sameQuestions);
    const order = field.type === "date" && dateOrder;
    const signature = JSON.stringify([field.question, field.type, model, exact, order]);
    const version = before?.signature === signature ? before.version : ++held.serial;
    return { ...field, key: before?.key ?? ++held.serial, version, signature };
  });
  held.retired = [...known];
  held.askedWith = { ...held.options };
  announce();
}

/** Undefined while the cell waits for its answer. */
export function cellOf(row, { key, version }) {
  return row.checked[key] ?? (row.found[key]?.version === version ? row.found[key].cell : undefined);
}

export const isDoubtful = (row, column) => Boolean(cellOf(row, column)?.review);

export const waitingColumns = (row) => sheet().columns.filter((column) => !cellOf(row, column));

export const isChecked = (row) =>
  sheet().columns.length > 0 && sheet().columns.every(({ key }) => row.checked[key]);

/** The chosen row, and its column unless the file's name is chosen. */
export function chosen() {
  const { chosen: place, columns } = sheet();
  const row = rows().find(({ id }) => id === place?.id);
  return { row, column: row && columns.find(({ key }) => key === place.key) };
}

export function choose(row, column) {
  sheet().chosen = { id: row.id, key: column?.key };
  announce([]);
}

function undoable(row) {
  const held = sheet();
  const step = { id: row.id, key: held.chosen?.key, checked: { ...row.checked } };
  held.undo = [...held.undo.slice(1 - UNDO_STEPS), step];
  held.own = true;
}

export function checkCell(row, column, cell) {
  undoable(row);
  row.checked[column.key] = { ...cell, review: false };
  announce([row]);
}

/** Accepts the row's cells. Taking that back keeps the corrections, as cells still to check. */
export function checkRow(row, checked) {
  undoable(row);
  for (const column of sheet().columns) {
    const [cell, found] = [cellOf(row, column), row.found[column.key]];
    if (checked) {
      if (cell) row.checked[column.key] = { ...cell, review: false };
      continue;
    }
    const same = found?.cell.start === cell?.start && found?.cell.end === cell?.end;
    if (cell && !same) row.found[column.key] = { version: column.version, cell };
    delete row.checked[column.key];
  }
  announce([row]);
}

export function removeRow(row) {
  const [before, at] = [rows(), rows().indexOf(row)];
  undoable(row);
  row.removed = true;
  const neighbour = before[at + 1] ?? before[at - 1];
  sheet().chosen = neighbour ? { ...sheet().chosen, id: neighbour.id } : null;
  announce();
}

export function undo() {
  const step = sheet().undo.pop();
  const row = sheet().rows.find(({ id }) => id === step?.id);
  if (!row) return;
  const wasRemoved = row.removed;
  Object.assign(row, { checked: step.checked, removed: false });
  sheet().chosen = { id: step.id, key: step.key };
  announce(wasRemoved ? undefined : [row]);
}
