// Asks the questions, and wires the parts of the page together.

import { postAnswer } from "./api.js";
import { byId } from "./dom.js";
import { startFiles } from "./files.js";
import { remember, showHistory } from "./history.js";
import { Latest } from "./latest.js";
import { complain, hush, say, speak } from "./messages.js";
import { chosenModels, loadModels, onModelChange } from "./models.js";
import { hideResult, showResult, shownEntry } from "./result.js";
import { onTextChange, source, startSource } from "./source.js";
import { showExamples, showSuggestions } from "./suggestions.js";

const TOP_K = Math.min(4, Number(document.body.dataset.maxTopK));
const [input, problem] = [byId("question"), byId("problem")];
const latest = new Latest();
let waitingFor = null;

async function ask(question) {
  const { text } = source();
  if (!text.trim()) return lacking("text", "Paste a text or open a file first.");
  if (!question) return lacking("question", "Type a question first.");
  const signal = latest.start();
  setWaiting(question);
  try {
    await loadModels();
    const requests = chosenModels().map((model, side) => {
      const explain = side === 0 && model.explains && byId("explain").checked;
      const request = { question, context: text, model: model.name, top_k: TOP_K };
      return explain ? { ...request, explain } : request;
    });
    const replies = await Promise.all(requests.map((request) => postAnswer(request, signal)));
    if (signal.aborted) return;
    const entry = { question, text, requests, replies };
    remember(entry);
    show(entry);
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
  waitingFor = question;
  hush(problem);
  document.body.classList.toggle("waiting", question !== null);
  byId("result").ariaBusy = question !== null;
  if (question) speak("Reading…");
}

/** Whatever is shown now is the last word: replies still on their way are dropped. */
function show(entry) {
  latest.cancel();
  setWaiting(null);
  if (entry) showResult(entry);
  else hideResult();
  showHistory(entry, recall);
  showSuggestions(typeAndAsk);
}

function typeAndAsk(question) {
  input.value = question;
  ask(question);
}

function recall(entry) {
  input.value = entry.question;
  refresh(entry);
}

/** Shows an entry again, or asks anew if the text or the options have changed since. */
function refresh(entry) {
  const models = (list) => list.map((item) => item.model ?? item.name).join("\n");
  const current =
    entry.text === source().text &&
    models(entry.requests) === models(chosenModels()) &&
    (entry.requests[0].explain || !byId("explain").checked);
  if (current) show(entry);
  else ask(entry.question);
}

function askAgain() {
  if (waitingFor) ask(waitingFor);
  else if (shownEntry()) refresh(shownEntry());
}

function connect() {
  hush(problem);
  loadModels().catch((error) => complain(problem, error, connect));
}

byId("ask").onsubmit = (event) => {
  event.preventDefault();
  ask(input.value.trim());
};
byId("explain").onchange = askAgain;
onModelChange(askAgain);
onTextChange(() => show(null));
showExamples(typeAndAsk);
startSource();
startFiles();
connect();
