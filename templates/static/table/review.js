// The chosen cell beside its document, and the picking of other words for it.

import { byId, span } from "../common/dom.js";
import { facts, percent } from "../common/format.js";
import { hush, say, speak } from "../common/messages.js";
import { pageAt } from "../text/pages.js";
import { Viewer } from "../text/viewer.js";
import { isUnread, problemOf } from "./documents.js";
import { focusCell } from "./grid.js";
import { EMPTY, cellOf, checkCell, chosen } from "./sheet.js";
import { findWords } from "./words.js";

const NO_DOCUMENT = { text: "", pageStarts: [], name: "" };
const viewer = new Viewer(byId("document"));
const finder = byId("find");
let shown = {};
let matches = [];
let matchAt = 0;
let picked = null; // the {start, end} that would become the answer

export function showReview() {
  const { row, column } = chosen();
  const cell = column && cellOf(row, column);
  const now = { row, column, cell, text: row?.text, name: row?.name, problem: row && problemOf(row) };
  if (Object.keys(now).every((part) => now[part] === shown[part])) return;
  const moved = row !== shown.row || column?.key !== shown.column?.key;
  shown = now;
  byId("review").classList.toggle("idle", !row);
  byId("document-name").textContent = row?.name ?? "";
  const notes = [now.problem, row && isUnread(row) && "Not read yet.", ...(row?.notes ?? [])];
  if (notes.some(Boolean)) say(byId("document-notes"), notes.filter(Boolean).join(" "));
  else hush(byId("document-notes"));
  viewer.setText(now.text ? row : NO_DOCUMENT);
  viewer.view.hidden = !now.text;
  byId("cell").hidden = !(column && now.text);
  if (column && now.text) describe(row, column, cell);
  if (moved || !picked) dropPick();
  else mark();
  revealCell();
}

function describe(row, column, cell) {
  byId("cell-question").textContent = column.question[0];
  const answered = cell && cell.answer !== null;
  const checked = row.checked[column.key];
  const none = !cell ? "Not filled in yet" : checked ? "Empty" : "No answer found";
  byId("cell-answer").className = answered ? "verdict" : "verdict none";
  byId("cell-answer").replaceChildren(answered ? span("", cell.answer) : none);
  byId("cell-facts").textContent = facts(
    checked ? "Checked" : cell?.review && "Doubtful",
    answered && cell.score !== null && `${percent(cell.score)} confidence`,
    answered && viewer.place(cell),
    answered && column.type !== "text" && reading(row, column, cell),
    likeliestPlace() && "the mark is only the likeliest place",
  );
  byId("accept").disabled = !cell;
}

/** The value that the workbook will hold. That of corrected words is worked out on download. */
function reading(row, { key, version }, { value, score }) {
  if (score === null || row.found[key]?.version !== version) return "";
  if (value === null) return "its value is unclear, so the workbook keeps these words";
  return `read as ${value.amount ? [value.amount, value.currency].join(" ").trim() : value}`;
}

export const revealCell = () => viewer.reveal("mark.first", { page: false });

/** An empty cell that is doubtful may name the sentence that came closest. */
function likeliestPlace() {
  const { cell, text, row } = shown;
  if (!cell?.review || cell.answer !== null || !cell.sentence) return null;
  const at = text.indexOf(cell.sentence, row.pageStarts[cell.page - 1]);
  return at < 0 ? null : { ...viewer.spanAt(at, at + cell.sentence.length), guess: true };
}

function mark() {
  const own = shown.cell?.answer ? shown.cell : likeliestPlace();
  const marks = own ? [{ ...own, kind: "first" }] : [];
  viewer.setMarks(matches.length ? [...marks, { ...picked, kind: "second" }] : marks);
}

function offer(words, hint) {
  picked = words;
  byId("use-words").disabled = !picked;
  byId("picked").textContent = hint;
}

function dropPick() {
  [finder.value, matches] = ["", []];
  offer(null, "");
  mark();
}

function find(step) {
  if (!step) [matches, matchAt] = [findWords(shown.text, finder.value), 0];
  if (matches.length) {
    matchAt = (matchAt + step + matches.length) % matches.length;
    offerMatch();
  } else offer(null, finder.value.trim() && "These words are not in the text.");
  mark();
  viewer.reveal("mark.second", { page: false });
}

function offerMatch() {
  const words = viewer.spanAt(...matches[matchAt]);
  const several = matches.length > 1 && `${matchAt + 1} of ${matches.length}, ↓ for the next`;
  offer(words, facts(several, viewer.place(words), `“${viewer.textOf(words)}”`));
}

export const hasPick = () => picked !== null;

export function useWords() {
  if (!picked) return;
  const { row, column } = shown;
  const answer = viewer.textOf(picked);
  const cell = { ...EMPTY, ...picked, answer, page: pageAt(row.pageStarts, picked.start) };
  dropPick();
  getSelection().removeAllRanges();
  checkCell(row, column, cell);
  speak(`${column.name} is now ${answer}.`);
  focusCell({ page: false });
}

export function startReview() {
  finder.oninput = () => find(0);
  finder.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || (!step && event.key !== "Escape")) return;
    event.preventDefault();
    if (step) return find(step);
    dropPick();
    focusCell();
  };
  byId("correct").onsubmit = (event) => {
    event.preventDefault();
    useWords();
  };
  // A tap on the button may clear the selection first, so only a click in the text takes it back.
  document.addEventListener("selectionchange", () => {
    if (!shown.column) return;
    const words = viewer.selection();
    if (words) offer(words, facts(`“${viewer.textOf(words)}”`, viewer.place(words)));
    else if (!viewer.view.contains(getSelection().anchorNode)) return;
    else if (matches.length) offerMatch();
    else offer(null, "");
  });
}
