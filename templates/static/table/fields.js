// The form of fields and options. Lines with one name are phrasings of one field.

import { Failure } from "../common/api.js";
import { button, byId, element } from "../common/dom.js";
import { modelOptions, onModels, servedName } from "../common/models.js";
import { changed } from "../storage/store.js";
import { blankField, sheet } from "./sheet.js";

const TYPES = ["text", "number", "money", "date"];
const [list, model] = [byId("field-list"), byId("table-model")];
const [exact, dateOrder] = [byId("table-exact"), byId("date-order")];

const isBlank = ({ name, question }) => !name.trim() && !question.trim();

export const hasFields = () => !sheet().fields.every(isBlank);

export function showFields() {
  const { fields, options } = sheet();
  options.model = servedName(options.model) ?? options.model;
  list.replaceChildren(...fields.map(line));
  [model.value, exact.checked, dateOrder.value] = [options.model, options.exact, options.dateOrder];
}

function line(field, at) {
  const control = (tag, part, label, properties, ...children) => {
    const node = element(tag, { ariaLabel: `${label} of field ${at + 1}`, ...properties }, ...children);
    node.value = field[part];
    node.oninput = () => {
      field[part] = node.value;
      edited();
    };
    return node;
  };
  const text = (placeholder) => ({ placeholder, dir: "auto", autocomplete: "off" });
  const remove = button("quiet", () => removeField(at), "×");
  remove.ariaLabel = `Remove field ${at + 1}`;
  return element(
    "li",
    {},
    control("input", "question", "Question", text(at ? "Question" : "Question: What is the total?")),
    control("input", "name", "Name", text("Name, if any")),
    control("select", "type", "Type", {}, ...TYPES.map((type) => new Option(type))),
    remove,
  );
}

function edited() {
  sheet().own = true;
  changed();
}

function setFields(fields, focusAt) {
  sheet().fields = fields.length ? fields : [blankField()];
  edited();
  showFields();
  if (focusAt !== undefined) (list.children[focusAt] ?? list.lastChild).firstChild.focus();
}

const removeField = (at) => setFields(sheet().fields.toSpliced(at, 1), at);

/** Adds the fields of a file. They take the place of typed fields of the same names. */
export function mergeFields(loaded) {
  const lines = loaded.flatMap(({ name, question, type }) =>
    [question].flat().map((phrasing) => ({ name, question: phrasing, type: type || "text" })),
  );
  const stays = (field) => !isBlank(field) && !lines.some(({ name }) => name === nameOf(field));
  setFields([...sheet().fields.filter(stays), ...lines]);
}

const nameOf = ({ name, question }) => name.trim() || question.trim();

/** The fields as the API takes them. Throws a Failure that names a line that cannot be used. */
export function readFields() {
  const fields = new Map();
  for (const line of sheet().fields.filter((field) => !isBlank(field))) {
    const [name, question] = [nameOf(line), line.question.trim()];
    if (!question) throw new Failure(`The field “${name}” needs a question.`);
    const field = fields.get(name) ?? { name, question: [], type: "text" };
    if (![line.type, field.type].includes("text") && line.type !== field.type) {
      throw new Failure(`The field “${name}” has two types: ${field.type} and ${line.type}.`);
    }
    if (line.type !== "text") field.type = line.type;
    fields.set(name, { ...field, question: [...field.question, question] });
  }
  if (!fields.size) throw new Failure("Type a question for at least one field first.");
  return [...fields.values()];
}

export function startFields() {
  byId("add-field").onclick = () => setFields([...sheet().fields, blankField()], Infinity);
  model.onchange = exact.onchange = dateOrder.onchange = () => {
    const name = model.value || sheet().options.model;
    sheet().options = { model: name, exact: exact.checked, dateOrder: dateOrder.value };
    changed();
  };
  onModels(() => {
    model.replaceChildren(...modelOptions());
    model.value = sheet().options.model = servedName(sheet().options.model);
  });
}
