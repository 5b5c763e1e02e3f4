// The text pane: what it holds, and whether that is being edited or read.

import { byId } from "../common/dom.js";
import { counted, facts } from "../common/format.js";
import { hush, say } from "../common/messages.js";
import { Shelf } from "../storage/shelf.js";
import { changed } from "../storage/store.js";
import { codePoints } from "../text/offsets.js";
import { followEdit, pageUnit, withLineFeeds } from "../text/pages.js";
import { Viewer } from "../text/viewer.js";

const TITLE_LENGTH = 60;
const [editor, notice] = [byId("text"), byId("text-notice")];
const listeners = [];
let beforeCuts = []; // the text and its pages before each edit across pages, for the editor's undo

/** `revision` counts edits. `shown` is the place in `asked` of the entry on show. */
const blank = () => ({
  text: "",
  name: "",
  pageStarts: [],
  notes: [],
  revision: 0,
  suggested: [],
  asked: [],
  shown: -1,
});

const shelf = new Shelf("earlier-texts", {
  blank,
  worthKeeping: ({ text, revision, suggested, asked }) =>
    (text.trim() && (revision || !suggested.length)) ||
    asked.some(({ question }) => !suggested.includes(question)),
  describe: (held) => [
    held.name || held.text.trim().slice(0, TITLE_LENGTH).toWellFormed() || "An emptied text",
    facts(size(held), held.asked.length && counted(held.asked.length, "question")),
  ],
  bringBack,
});

export const viewer = new Viewer(byId("viewer"));

export const source = () => shelf.current;

export const onTextChange = (listener) => listeners.push(listener);

/** Puts another text in the pane. The one before goes to the list of earlier texts. */
export function replaceText({ text, pageStarts = [], ...rest }) {
  adopt({ ...blank(), ...rest, ...withLineFeeds(text, pageStarts) });
  fillEditor();
}

function bringBack(earlier) {
  adopt(earlier);
  fillEditor();
  (editor.hidden ? viewer.view : editor).focus();
}

function adopt(next) {
  const kept = shelf.use(next);
  beforeCuts = [];
  hush(notice, byId("text-problem"));
  const done = kept && `Your text was ${next.text ? "replaced" : "cleared"}.`;
  const message = [done, ...next.notes].filter(Boolean).join(" ");
  if (message) say(notice, message, kept && ["Undo", () => bringBack(kept)]);
}

function fillEditor() {
  setReading(false);
  editor.value = source().text;
  editor.setSelectionRange(0, 0);
  editor.scrollTop = 0;
  if (source().name) setReading(true);
  announce();
}

function size({ text, name, pageStarts }) {
  if (pageStarts.length) return counted(pageStarts.length, pageUnit(name));
  return text && counted(codePoints(text), "character");
}

function announce() {
  byId("about").textContent = facts(source().name, size(source()));
  byId("clear").hidden = !source().text;
  for (const listener of listeners) listener();
}

export function setReading(reading) {
  const hadFocus = reading && document.activeElement === editor;
  editor.hidden = reading;
  viewer.view.hidden = byId("edit").hidden = !reading;
  byId("source").classList.toggle("reading", reading);
  if (reading) viewer.setText(source());
  if (hadFocus) viewer.view.focus();
}

function edit() {
  const depth = viewer.view.scrollTop;
  setReading(false);
  editor.focus({ preventScroll: true });
  editor.scrollTop = depth;
}

function edited(text) {
  const current = source();
  if (current.pageStarts.length) {
    const moved = followEdit(current.pageStarts, current.text, text, editor.selectionEnd);
    if (moved.swallowed) beforeCuts.push({ text: current.text, pageStarts: current.pageStarts });
    current.pageStarts = (beforeCuts.find((before) => before.text === text) ?? moved).pageStarts;
  }
  current.text = text;
  current.revision++;
  changed();
}

export function startSource() {
  let replacesAll = false;
  editor.onbeforeinput = () => {
    replacesAll = editor.selectionEnd - editor.selectionStart === source().text.length;
  };
  editor.oninput = ({ inputType }) => {
    const text = editor.value;
    const whole = replacesAll || inputType?.startsWith("history");
    const earlier = whole && shelf.earlier.find((held) => held.text === text);
    if (earlier) adopt(earlier);
    else if (replacesAll && source().text) adopt({ ...blank(), text });
    else edited(text);
    announce();
  };
  byId("edit").onclick = edit;
  byId("clear").onclick = () => {
    replaceText({ text: "" });
    editor.focus();
  };
  shelf.show();
  if (editor.value && editor.value !== source().text) return replaceText({ text: editor.value });
  if (source().notes.length) say(notice, source().notes.join(" "));
  return fillEditor();
}
