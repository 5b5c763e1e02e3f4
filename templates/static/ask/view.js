// The view for one text: asks the questions, and wires its parts together.

import { postAnswer } from "../common/api.js";
import { byId } from "../common/dom.js";
import { Latest } from "../common/latest.js";
import { complain, hush, say, speak } from "../common/messages.js";
import { loadModels } from "../common/models.js";
import { changed } from "../storage/store.js";
import { fileBeingRead, startFiles } from "./files.js";
import { answered, isFresh, remember, showHistory } from "./history.js";
import { asking, options, requestsFor, setOptions, startOptions } from "./options.js";
import { hideResult, showResult, shownEntry } from "./result.js";
import { onTextChange, source, startSource } from "./source.js";
import { showExamples, showSuggestions } from "./suggestions.js";

const QUICK_MS = 600; // a reply that comes sooner needs no offer to cancel
const [problem, progress] = [byId("problem"), byId("progress")];
const latest = new Latest();
let waitingFor = null;
let heldForFile = null;

async function ask(question) {
  const { text, revision } = source();
  const file = fileBeingRead();
  if (!file && !text.trim()) return lacking("text", "Paste a text or open a file first.");
  if (!question) return lacking("question", "Type a question first.");
  const signal = latest.start();
  setWaiting(question);
  if (file) {
    heldForFile = question;
    return say(progress, `The question will be asked once ${file} is read.`, ["Cancel", cancel]);
  }
  const offer = () => signal.aborted || say(progress, "Waiting for the answer…", ["Cancel", cancel]);
  setTimeout(offer, QUICK_MS);
  try {
    await loadModels(signal);
    const asked = asking(question);
    const requests = requestsFor(asked, text);
    const replies = await Promise.all(requests.map((request) => postAnswer(request, signal)));
    if (!signal.aborted) show(remember({ ...asked, revision, replies }));
  } catch (error) {
    if (signal.aborted) return;
    show(null);
    complain(problem, error, () => ask(question));
  }
}

function lacking(id, message) {
  say(problem, message);
  byId(id).focus();
}

function setWaiting(question) {
  [waitingFor, heldForFile] = [question, null];
  if (progress.contains(document.activeElement)) byId("question").focus();
  hush(problem, progress);
  byId("ask-view").classList.toggle("waiting", question !== null);
  byId("result").ariaBusy = question !== null;
  if (question) speak("Reading…");
}

function cancel() {
  show(null);
  speak("Cancelled.");
}

/** Whatever is shown now is the last word: replies still on their way are dropped. */
function show(entry) {
  latest.cancel();
  setWaiting(null);
  const place = source().asked.indexOf(entry);
  if (place !== source().shown) changed();
  source().shown = place;
  if (entry) showResult(entry);
  else hideResult();
  showHistory(entry, recall);
  showSuggestions(typeAndAsk);
}

function typeAndAsk(question) {
  setOptions({ question });
  ask(question);
}

function recall({ question, models, exact }) {
  setOptions({ question, models, exact });
  showOrAsk(question);
}

function showOrAsk(question) {
  const entry = !fileBeingRead() && answered(asking(question));
  if (entry) show(entry);
  else ask(question);
}

function optionsChanged() {
  if (waitingFor) ask(waitingFor);
  else if (shownEntry()) showOrAsk(shownEntry().question);
}

function textChanged() {
  const entry = source().asked[source().shown];
  if (!entry || !isFresh(entry)) return show(null);
  setOptions({ explain: options.explain && entry.explain });
  return show(entry);
}

function fileSettled(useText) {
  const question = heldForFile;
  useText?.();
  if (!question) return;
  if (useText) return ask(question);
  show(null);
  say(problem, "The question was not asked, since the file was not opened.");
}

function connect() {
  hush(problem);
  loadModels().catch((error) => complain(problem, error, connect));
}

export function startAsking() {
  byId("ask-form").onsubmit = (event) => {
    event.preventDefault();
    ask(options.question.trim());
  };
  startOptions(optionsChanged);
  startFiles(fileSettled);
  onTextChange(textChanged);
  showExamples(typeAndAsk);
  startSource();
  connect();
}
