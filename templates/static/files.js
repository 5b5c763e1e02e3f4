// Opens a chosen or dropped file as the text.

import { postFile } from "./api.js";
import { byId } from "./dom.js";
import { Latest } from "./latest.js";
import { complain, hush, say } from "./messages.js";
import { onTextChange, replaceText, setReading } from "./source.js";

const [input, notice, problem] = [byId("file"), byId("text-notice"), byId("text-problem")];
const MEDIA_TYPES = JSON.parse(input.dataset.mediaTypes);
const latest = new Latest();

async function open(file) {
  const signal = latest.start();
  const suffix = file.name.slice(file.name.lastIndexOf(".")).toLowerCase();
  hush(problem);
  say(notice, `Reading ${file.name}…`);
  const progress = notice.firstChild;
  signal.onabort = () => progress.remove();
  try {
    const reply = await postFile(file, MEDIA_TYPES[suffix] ?? "application/octet-stream", signal);
    if (signal.aborted) return;
    replaceText({ text: reply.text, name: file.name, pageStarts: reply.page_starts }, reply.notes);
    setReading(true);
    byId("question").focus();
  } catch (error) {
    if (signal.aborted) return;
    progress.remove();
    complain(problem, error, () => open(file), `${file.name} was not opened. `);
  }
}

export function startFiles() {
  onTextChange(() => latest.cancel());
  byId("open").onclick = () => input.click();
  input.onchange = () => {
    if (input.files.length) open(input.files[0]);
    input.value = "";
  };
  // Anywhere on the page, or a near miss would make the browser leave for the file.
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      byId("source").classList.toggle("dropping", type === "dragover");
      const { files } = event.dataTransfer;
      if (type !== "drop") return;
      if (files.length === 1) open(files[0]);
      else say(problem, "Drop one file at a time.");
    });
  }
}
