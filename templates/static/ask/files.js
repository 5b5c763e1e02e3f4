// Opens a chosen or dropped file as the text.

import { postDocument } from "../common/api.js";
import { byId, onChooseFiles } from "../common/dom.js";
import { Latest } from "../common/latest.js";
import { complain, hush, say } from "../common/messages.js";
import { onTextChange, replaceText } from "./source.js";

const [notice, problem] = [byId("text-notice"), byId("text-problem")];
const latest = new Latest();
let opening = null; // {name, notice} of the file that is being read
let settled;

export const fileBeingRead = () => opening?.name;

export async function openFile(file) {
  const signal = latest.start();
  hush(problem);
  say(notice, `Reading ${file.name}…`, ["Cancel", cancel]);
  opening = { name: file.name, notice: notice.firstChild };
  try {
    const { text, page_starts: pageStarts, notes } = await postDocument(file, signal);
    if (signal.aborted) return;
    opening = null;
    settled(() => replaceText({ text, name: file.name, pageStarts, notes }));
    byId("question").focus();
  } catch (error) {
    if (signal.aborted) return;
    giveUp();
    complain(problem, error, () => openFile(file), `${file.name} was not opened. `);
  }
}

function giveUp() {
  if (!opening) return;
  latest.cancel();
  opening.notice.remove();
  opening = null;
  settled(null);
}

function cancel() {
  giveUp();
  byId("open").focus();
}

/** `listener` gets a function that puts the file's text in the pane, or null if none will come. */
export function startFiles(listener) {
  settled = listener;
  onTextChange(giveUp);
  onChooseFiles(byId("open"), byId("file"), ([file]) => openFile(file));
}
