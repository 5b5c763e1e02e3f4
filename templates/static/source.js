// The text pane: what it holds, and whether that is being edited or read.

import { byId } from "./dom.js";
import { counted } from "./format.js";
import { hush, say } from "./messages.js";
import { codePoints } from "./offsets.js";
import { setText } from "./viewer.js";

const DRAFT = "coattend-text";
const NO_PAGES = [];
const [editor, viewer, notice] = [byId("text"), byId("viewer"), byId("text-notice")];
const changes = new EventTarget();
let current = blank();
let replaced = null; // the user's last own text, however many examples have come since

/** `original` is the text as its file or example gave it, which is what the pages count in. */
function blank() {
  return { text: "", original: "", name: "", pageStarts: NO_PAGES, suggested: [], asked: [] };
}

export const source = () => current;

export const onTextChange = (listener) => changes.addEventListener("change", listener);

/** Puts another text in the pane, and offers to bring back one that the user brought. */
export function replaceText(fields, notes = []) {
  const before = current;
  editor.value = fields.text; // which also normalises line ends
  adopt({ ...blank(), original: editor.value, ...fields, text: editor.value });
  const own = before.text.trim() && !(before.suggested.length && before.text === before.original);
  const done = current.text ? "Your text was replaced." : "Your text was cleared.";
  if (own) replaced = before;
  if (replaced === fields) replaced = null;
  const message = [replaced ? done : "", ...notes].join(" ").trim();
  if (message) say(notice, message, replaced && ["Undo", undo]);
}

function undo() {
  replaceText(replaced);
  editor.focus();
}

function adopt(next) {
  current = next;
  hush(notice, byId("text-problem"));
  changed();
}

function changed() {
  const { text, name } = current;
  const pages = pageStarts().length;
  const size = pages ? counted(pages, "page") : text && counted(codePoints(text), "character");
  byId("about").textContent = [name, size].filter(Boolean).join(" · ");
  byId("clear").hidden = !text;
  setReading(false);
  changes.dispatchEvent(new Event("change"));
}

const pageStarts = () => (current.text === current.original ? current.pageStarts : NO_PAGES);

export function setReading(reading) {
  if (reading) setText(current.text, pageStarts());
  const hadFocus = reading && document.activeElement === editor;
  editor.hidden = reading;
  viewer.hidden = byId("edit").hidden = !reading;
  if (hadFocus) viewer.focus();
}

function edit() {
  const depth = viewer.scrollTop;
  setReading(false);
  editor.focus({ preventScroll: true });
  editor.scrollTop = depth;
}

/** The draft outlives a reload of this tab, but not the tab. Storage may be full or forbidden. */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

export function startSource() {
  let replacesAll = false;
  editor.onbeforeinput = () => {
    replacesAll = editor.selectionEnd - editor.selectionStart === current.text.length;
  };
  editor.oninput = () => {
    if (replacesAll && current.text) return adopt({ ...blank(), text: editor.value });
    current.text = editor.value;
    return changed();
  };
  byId("edit").onclick = edit;
  byId("clear").onclick = () => {
    replaceText({ text: "" });
    editor.focus();
  };
  addEventListener("pagehide", () =>
    withStorage((storage) => {
      storage.removeItem(DRAFT);
      storage.setItem(DRAFT, current.text);
    }),
  );
  replaceText({ text: editor.value || (withStorage((storage) => storage.getItem(DRAFT)) ?? "") });
}
