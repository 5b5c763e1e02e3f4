// What the buttons and keys do to the chosen cell.

import { byId } from "../common/dom.js";
import { speak } from "../common/messages.js";
import { focusCell } from "./grid.js";
import { hasPick, useWords } from "./review.js";
import * as data from "./sheet.js";

const PAGE_ROWS = 10;
const clamp = (value, most) => Math.max(0, Math.min(value, most));

function move(down, right) {
  const [{ row, column }, rows] = [data.chosen(), data.rows()];
  const columns = [undefined, ...data.sheet().columns];
  data.choose(
    rows[clamp(rows.indexOf(row) + down, rows.length - 1)],
    columns[clamp(columns.indexOf(column) + right, columns.length - 1)],
  );
  focusCell();
}

/** Goes on from the chosen cell in reading order, or against it, and round the end. */
function goToDoubtful(step) {
  const { row, column } = data.chosen();
  const columns = [undefined, ...data.sheet().columns];
  const places = data.rows().flatMap((r) => columns.map((c) => [r, c]));
  if (step < 0) places.reverse();
  const after = places.findIndex(([r, c]) => r === row && c === column) + 1;
  const next = [...places.slice(after), ...places.slice(0, after)].find(
    ([r, c]) => c && data.isDoubtful(r, c),
  );
  if (!next) return speak("No doubtful cell is left.");
  data.choose(...next);
  return focusCell({ page: false });
}

const onRow = (act) => () => data.chosen().row && act(data.chosen().row);

function settle(said, replacement) {
  const { row, column } = data.chosen();
  const cell = column && row.text !== null && (replacement ?? data.cellOf(row, column));
  if (!cell) return;
  data.checkCell(row, column, cell);
  speak(said);
}

const accept = () => settle("Accepted.");
const empty = () => settle("Emptied.", data.EMPTY);
const correct = () => byId("find").focus();

const toggleRow = onRow((row) => {
  data.checkRow(row, !data.isChecked(row));
  speak(`${row.name} is ${data.isChecked(row) ? "" : "not "}checked.`);
});

const removeRow = onRow((row) => {
  data.removeRow(row);
  speak(`Removed ${row.name}.`);
  byId("undo").focus();
});

function undo() {
  speak(data.sheet().undo.length ? "Undone." : "There is nothing to undo.");
  data.undo();
  focusCell({ page: false });
}

const IN_GRID = {
  ArrowUp: () => move(-1, 0),
  ArrowDown: () => move(1, 0),
  ArrowLeft: () => move(0, -1),
  ArrowRight: () => move(0, 1),
  PageUp: () => move(-PAGE_ROWS, 0),
  PageDown: () => move(PAGE_ROWS, 0),
  Home: () => move(0, -Infinity),
  End: () => move(0, Infinity),
  "Control+Home": () => move(-Infinity, -Infinity),
  "Control+End": () => move(Infinity, Infinity),
  Enter: accept,
  Delete: empty,
  Backspace: empty,
  " ": toggleRow,
};
const IN_DOCUMENT = { Enter: () => hasPick() && useWords(), Escape: focusCell };
const ANYWHERE = { n: () => goToDoubtful(1), p: () => goToDoubtful(-1) };
const IN_EITHER = {
  a: accept,
  e: empty,
  w: correct,
  F2: correct,
  c: toggleRow,
  u: undo,
  "Control+z": undo,
};

function pressed(event) {
  const { target, key } = event;
  const typing = target.closest("dialog, select, input:not([type=checkbox])");
  if (typing || event.altKey || byId("table-view").hidden || byId("sheet").hidden) return;
  const control = event.ctrlKey || event.metaKey ? "Control+" : "";
  const own = target.closest("#grid") ? IN_GRID : target.id === "document" && IN_DOCUMENT;
  const commands = { ...ANYWHERE, ...(target.closest("#sheet, #review") && IN_EITHER), ...own };
  const command = commands[control + (key.length === 1 ? key.toLowerCase() : key)];
  if (!command) return;
  event.preventDefault();
  command();
}

export function startCommands() {
  document.onkeydown = pressed;
  byId("next-doubtful").onclick = byId("next").onclick = ANYWHERE.n;
  byId("accept").onclick = accept;
  byId("empty").onclick = empty;
  byId("check-row").onclick = toggleRow;
  byId("remove-row").onclick = removeRow;
  byId("undo").onclick = undo;
}
