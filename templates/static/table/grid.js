// Draws the table, a row at a time as it changes. One cell, the chosen one, takes the focus.

import { byId, element, span } from "../common/dom.js";
import { problemOf } from "./documents.js";
import { cellOf, checkRow, choose, chosen, isChecked, rows, sheet } from "./sheet.js";

const grid = byId("grid");
const [head, body] = [grid.tHead, grid.tBodies[0]];
let lines = new Map(); // from a row to its element
let current = null;

/** Redraws these rows, or everything. */
export function drawGrid(changedRows) {
  const hadFocus = grid.contains(document.activeElement);
  if (changedRows) {
    for (const row of changedRows) if (lines.has(row)) drawRow(row);
  } else {
    const title = (text) => element("th", { scope: "col", title: text }, span("clip", text));
    const titles = ["File", ...sheet().columns.map(({ name }) => name)];
    head.replaceChildren(element("tr", {}, ...titles.map(title)));
    lines = new Map(rows().map((row) => [row, element("tr")]));
    body.replaceChildren();
    for (const row of lines.keys()) body.append(drawRow(row));
  }
  if (current) Object.assign(current, { tabIndex: -1, ariaSelected: null });
  const { row, column } = chosen();
  current = row ? nodeOf(row, column) : body.rows[0]?.cells[0];
  if (current) Object.assign(current, { tabIndex: 0, ariaSelected: row ? true : null });
  if (hadFocus) current?.focus({ preventScroll: true });
}

function nodeOf(row, column) {
  const { cells } = lines.get(row);
  return cells[Math.min(sheet().columns.indexOf(column) + 1, cells.length - 1)];
}

/** Cells are changed in place, so that the one with the focus keeps it. */
function drawRow(row) {
  const line = lines.get(row);
  const { columns } = sheet();
  const problem = problemOf(row);
  const onlyProblem = problem && !columns.some((column) => cellOf(row, column));
  const count = 1 + (onlyProblem ? 1 : columns.length);
  if (!line.cells.length) line.append(element("th", { scope: "row", tabIndex: -1 }));
  while (line.cells.length < count) line.append(element("td", { tabIndex: -1 }));
  while (line.cells.length > count) line.lastChild.remove();
  drawName(line.cells[0], row);
  if (onlyProblem) fill(line.cells[1], "failed", span("clip", problem));
  else columns.forEach((column, at) => drawCell(line.cells[at + 1], row, column));
  if (count > 1) line.cells[1].colSpan = onlyProblem ? Math.max(columns.length, 1) : 1;
  return line;
}

function fill(node, className, ...children) {
  node.className = className;
  node.replaceChildren(...children.filter(Boolean));
}

function drawName(node, row) {
  const box = element("input", {
    type: "checkbox",
    tabIndex: -1,
    ariaLabel: "Checked",
    checked: isChecked(row),
    disabled: !sheet().columns.some((column) => cellOf(row, column)),
    onchange: () => checkRow(row, box.checked),
  });
  const name = element("span", { className: "clip name" }, element("bdi", {}, row.name));
  const note = (row.notes.length > 0 || row.error) && span("flag", "note");
  fill(node, "", element("div", { title: row.name }, box, name, note));
}

function drawCell(node, row, column) {
  const cell = cellOf(row, column);
  if (!cell) return fill(node, "pending");
  const kind = row.checked[column.key] ? "checked" : cell.review ? "doubtful" : "";
  if (cell.answer === null) return fill(node, `empty ${kind}`);
  return fill(node, kind, span("clip", cell.answer));
}

/** Moves the focus to the chosen cell. With `page`, the page too may scroll to show it. */
export function focusCell({ page = true } = {}) {
  if (!current) return;
  const top = scrollY;
  current.focus({ preventScroll: true });
  current.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (!page) scrollTo(scrollX, top);
}

/** `tapped` is called when a cell is chosen by pointer. */
export function startGrid(tapped) {
  body.addEventListener("focusin", ({ target }) => {
    const node = target.closest("th, td");
    const row = rows()[node.parentNode.sectionRowIndex];
    if (node !== current || !chosen().row) choose(row, sheet().columns[node.cellIndex - 1]);
  });
  body.onclick = ({ target }) => {
    if (target.type !== "checkbox") tapped();
  };
}
