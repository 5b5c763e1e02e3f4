// Copies the requests behind an answer as shell commands.

import { byId } from "../common/dom.js";
import { hasKey } from "../common/key.js";
import { speak } from "../common/messages.js";

const LABEL = byId("curl").textContent;
const SET_KEY = "First set the key in your shell: export COATTEND_API_KEY=your-key";
const CONTROL = /[\u007f-\u009f]/g; // JSON lets these through, and a terminal would obey them

/** The body goes by standard input, since a long text does not fit in an argument. */
function command(request) {
  const url = new URL("answer", location.href).href.replaceAll("'", "%27");
  const body = JSON.stringify(request).replace(CONTROL, (c) => `\\u00${c.charCodeAt().toString(16)}`);
  const options = [
    `curl '${url}'`,
    "-H 'Content-Type: application/json'",
    ...(hasKey() ? ['-H "Authorization: Bearer $COATTEND_API_KEY"'] : []),
    "--data-binary @- <<'JSON'",
  ];
  return `${options.join(" \\\n  ")}\n${body}\nJSON\n`;
}

export async function copyAsCurl(requests) {
  const text = (hasKey() ? `# ${SET_KEY}\n` : "") + requests.map(command).join("\n");
  byId("curl-hint").textContent = hasKey() ? SET_KEY : "";
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // There is no clipboard over plain HTTP, other than on localhost.
    byId("curl-text").value = text;
    byId("curl-dialog").showModal();
    byId("curl-text").select();
    return;
  }
  speak("Copied the request as curl.");
  byId("curl").textContent = "Copied";
  setTimeout(() => (byId("curl").textContent = LABEL), 2000);
}
