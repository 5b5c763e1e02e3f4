// Asks for the server's key. It is kept in memory only.

import { byId } from "./dom.js";

let key = "";
let asking = null;

export const hasKey = () => key !== "";

/** A header holds bytes, so the key goes as its UTF-8. */
export const authorization = () =>
  key ? { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(key))}` } : {};

/** Resolves to whether a key was entered. Requests that fail together share one dialog. */
export function askForKey() {
  asking ??= new Promise((resolve) => {
    const [dialog, input] = [byId("key-dialog"), byId("key")];
    byId("key-hint").textContent = key
      ? "The server did not accept that key."
      : "The page keeps it until you close or reload this tab.";
    dialog.returnValue = "";
    dialog.onclose = () => {
      const entered = dialog.returnValue === "use";
      key = entered ? input.value.trim() : "";
      input.value = "";
      asking = null;
      resolve(entered);
    };
    dialog.showModal();
  });
  return asking;
}
