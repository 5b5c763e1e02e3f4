// The view for many files: starts and stops the work, says how far it is, and wires its parts together.

import { postFields } from "../common/api.js";
import { byId, onChooseFiles } from "../common/dom.js";
import { chosen as chosenFile } from "../common/drops.js";
import { counted, facts, number } from "../common/format.js";
import { Latest } from "../common/latest.js";
import { complain, hush, say, speak } from "../common/messages.js";
import { ALWAYS_ANSWERS, loadModels, modelNamed, onModels } from "../common/models.js";
import { FIELDS, INVOICES } from "../examples/invoices.js";
import { startCommands } from "./commands.js";
import { addRows, forgivePassingErrors, isUnread, problemOf } from "./documents.js";
import { download } from "./download.js";
import { hasFields, mergeFields, readFields, showFields, startFields } from "./fields.js";
import { isRunning, needsAnswers, run, stop } from "./filling.js";
import { drawGrid, focusCell, startGrid } from "./grid.js";
import { showReview, startReview } from "./review.js";
import * as data from "./sheet.js";

const SKIPPED_NAMED = 3;
const [problem, notice, setup] = [byId("table-problem"), byId("table-notice"), byId("setup")];
const errand = new Latest();
let drawn = null;

/** Makes the form's fields the columns. Returns whether it could. */
async function takeFields() {
  const held = data.sheet();
  hush(problem);
  try {
    await loadModels();
    if (held !== data.sheet()) return false;
    forgivePassingErrors();
    data.setColumns(readFields());
  } catch (error) {
    setup.open = true;
    complain(problem, error, fill);
    return false;
  }
  if (!data.rows().length) {
    say(notice, "Now add files, or drop them on the page.");
    return false;
  }
  const hadFocus = setup.contains(document.activeElement);
  setup.open = false;
  if (hadFocus) focusCell();
  return true;
}

async function fill() {
  if (await takeFields()) work();
}

async function work() {
  try {
    if (!(await run())) return;
    chooseFirstCell();
    speak(byId("table-status").textContent);
  } catch (error) {
    if (error.status === 422) setup.open = true;
    complain(problem, error, goOn);
  }
}

function goOn() {
  hush(problem);
  work();
  byId("pause").focus();
}

/** Unless the user has gone somewhere already. */
function chooseFirstCell() {
  const [[first], { row, column }] = [data.rows(), data.chosen()];
  if (first && !column && (row ?? first) === first) data.choose(first, data.sheet().columns[0]);
}

export async function addFiles(files) {
  const skipped = addRows(files);
  const named = skipped.slice(0, SKIPPED_NAMED).join(", ") + (skipped[SKIPPED_NAMED] ? ", …" : "");
  hush(notice);
  if (skipped.length) say(notice, `Left out ${counted(skipped.length, "file")} of other types: ${named}`);
  else if (!files.length) say(notice, "That folder has no files.");
  if (!data.rows().length) return;
  if (hasFields()) await takeFields();
  work(); // files are read even while the fields are not ready
}

/** Runs a request beside the filling, with an offer to cancel it. */
async function runErrand(doing, subject, act) {
  const signal = errand.start();
  const cancel = () => {
    errand.cancel();
    hush(notice);
  };
  hush(problem);
  say(notice, doing, ["Cancel", cancel]);
  try {
    await act(signal);
  } catch (error) {
    if (signal.aborted) return;
    hush(notice);
    complain(problem, error, () => runErrand(doing, subject, act), subject);
  }
}

const loadFields = ([file]) =>
  runErrand(`Reading ${file.name}…`, `${file.name} was not loaded. `, async (signal) => {
    const { fields } = await postFields(file, signal);
    if (signal.aborted) return;
    hush(notice);
    mergeFields(fields);
    fill();
  });

const saveWorkbook = () =>
  runErrand("Making the workbook…", "The workbook was not made. ", async (signal) => {
    const parts = await download(signal);
    hush(notice);
    if (parts === 1) speak("The workbook is downloaded.");
    else say(notice, `The table is past this server's limit for one workbook, so it comes as ${parts}.`);
  });

function showExample() {
  const options = { ...data.sheet().options, dateOrder: "" };
  data.useSheet({ ...data.blankSheet(), fields: structuredClone(FIELDS), options });
  const { rows } = data.sheet();
  for (const { name, pages } of INVOICES) {
    const pageStarts = pages.map((_, page) => [...pages.slice(0, page).join("")].length);
    rows.push({ ...data.newRow(name), text: pages.join(""), pageStarts });
  }
  data.announce();
  fill();
}

function showStatus() {
  const [rows, { columns, askedWith, undo }] = [data.rows(), data.sheet()];
  const count = (test) => rows.filter(test).length;
  const [failed, left] = [count(problemOf), count((row) => isUnread(row) || needsAnswers(row))];
  const doubtful = columns.reduce((sum, c) => sum + count((row) => data.isDoubtful(row, c)), 0);
  const [files, done] = [counted(rows.length, "file"), rows.length - left];
  byId("table-status").textContent = facts(
    left ? `${number(done)} of ${files} done` : files,
    failed && `${number(failed)} failed`,
    columns.length > 0 && `${counted(doubtful, "doubtful cell")}`,
    columns.length > 0 && `${counted(count(data.isChecked), "row")} checked`,
  );
  Object.assign(byId("table-progress"), { max: rows.length || 1, value: done, hidden: !left });
  const pause = byId("pause");
  if (!left && document.activeElement === pause) focusCell();
  Object.assign(pause, { hidden: !left, textContent: isRunning() ? "Stop" : "Go on" });
  byId("sheet").hidden = !rows.length && !undo.length;
  byId("table-welcome").hidden = rows.length > 0;
  byId("new-table").hidden = !rows.length && !columns.length;
  byId("download").disabled = !columns.length || !rows.length;
  byId("next-doubtful").ariaDisabled = !doubtful;
  byId("undo").ariaDisabled = !undo.length;
  const { row } = data.chosen();
  byId("check-row").textContent = row && data.isChecked(row) ? "Uncheck row" : "Check row";
  byId("setup-about").textContent = facts(columns.map(({ name }) => name).join(", "), askedWith?.model);
  const always = modelNamed(askedWith?.model)?.abstains === false;
  byId("table-caution").textContent = always ? ALWAYS_ANSWERS : "";
}

function show(changedRows) {
  if (drawn !== data.sheet()) {
    const replaced = drawn;
    drawn = data.sheet();
    errand.cancel();
    hush(problem, notice);
    showFields();
    setup.open = !drawn.columns.length || !data.rows().length;
    drawGrid();
    if (data.shelf.earlier.includes(replaced)) {
      say(notice, "Your table was put aside.", ["Bring it back", () => data.useSheet(replaced)]);
    }
    if (replaced) stop();
    if (replaced && document.activeElement === document.body) byId("add-files").focus();
  } else drawGrid(changedRows);
  showReview();
  showStatus();
}

export function startTable() {
  const added = (files) => addFiles(files.map(chosenFile));
  onChooseFiles(byId("add-files"), byId("files"), added);
  onChooseFiles(byId("add-folder"), byId("folder"), added);
  onChooseFiles(byId("load-fields"), byId("fields-file"), loadFields);
  byId("fields").onsubmit = (event) => {
    event.preventDefault();
    hush(notice);
    fill();
  };
  byId("pause").onclick = () => (isRunning() ? stop() : goOn());
  byId("download").onclick = saveWorkbook;
  byId("table-example").onclick = showExample;
  byId("new-table").onclick = () => data.useSheet(data.blankSheet());
  startFields();
  startGrid(() => byId("review").scrollIntoView({ block: "nearest" }));
  startReview();
  startCommands();
  onModels(showStatus);
  data.onSheetChange(show);
  data.shelf.show();
  show();
}
