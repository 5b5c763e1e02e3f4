// Keeps the user's work in session storage, which outlives a reload but not the tab.
// Each long text has an item of its own, written once, and packed if room runs out.

import { byId } from "../common/dom.js";
import { hush, say } from "../common/messages.js";
import { pack, unpack } from "./packing.js";

const STATE = "coattend-work-1"; // the number changes with the shape of `state`
const TEXT = "coattend-text-";
const PLAIN = "=";
const LONG = 1000;
const FULL =
  "The browser has no room to keep your latest work, so a reload would lose it. " +
  "Download the table, or forget an earlier text or table.";
const guards = [];
let items = new Map(); // from a text to its {key, value, written}
let timer = null;
let unsaved = false;

/** Plain data, which each view adds its part to. Call `changed` after changing it. */
export const state = await load().catch(() => ({}));

async function load() {
  const texts = new Map();
  for (const key of Object.keys(sessionStorage).filter((name) => name.startsWith(TEXT))) {
    const value = sessionStorage.getItem(key);
    texts.set(key, value.startsWith(PLAIN) ? value.slice(1) : await unpack(value));
    items.set(texts.get(key), { key, value, written: true });
  }
  const revive = (_, value) => (value?.storedAt ? texts.get(value.storedAt) : value);
  return JSON.parse(sessionStorage.getItem(STATE), revive) ?? {};
}

export function changed() {
  unsaved = true;
  timer ??= setTimeout(saveOrPack, 1000);
}

/** Has the browser ask before leaving while `wouldLose()` is true. */
export const guardLeaving = (wouldLose) => guards.push(wouldLose);

async function saveOrPack() {
  while (!save()) {
    const plain = [...items].filter(([, item]) => item.value.startsWith(PLAIN));
    if (!plain.length) break;
    for (const [text, item] of plain) {
      item.value = await pack(text);
      if (item.written) attempt(() => sessionStorage.setItem(item.key, item.value));
    }
  }
  timer = null;
  const region = byId("storage-problem");
  if (!unsaved) hush(region);
  else if (!region.firstChild) say(region, FULL);
}

/** Returns whether all is saved. If it is not, the last state that was saved stays whole. */
function save() {
  if (!unsaved) return true;
  const used = new Map();
  const json = JSON.stringify(state, (_, value) => {
    if (typeof value !== "string" || value.length < LONG) return value;
    if (!used.has(value)) used.set(value, items.get(value) ?? newItem(value));
    return { storedAt: used.get(value).key };
  });
  const added = [...used.values()].filter((item) => !item.written);
  const spare = [...items].filter(([text, item]) => item.written && !used.has(text));
  const spareItems = spare.map(([, item]) => item);
  unsaved = !attempt(() => exchange(spareItems, [...added, { key: STATE, value: json }]));
  if (unsaved) attempt(() => exchange(added, spareItems));
  else for (const item of added) item.written = true;
  items = unsaved ? new Map([...spare, ...used]) : used;
  return !unsaved;
}

function exchange(outgoing, incoming) {
  for (const { key } of outgoing) sessionStorage.removeItem(key);
  for (const { key, value } of incoming) sessionStorage.setItem(key, value);
}

const newItem = (text) => ({ key: TEXT + Math.random(), value: PLAIN + text, written: false });

/** Storage may be full or forbidden. */
function attempt(write) {
  try {
    write();
    return true;
  } catch {
    return false;
  }
}

addEventListener("pagehide", save);
document.addEventListener("visibilitychange", save);
addEventListener("beforeunload", (event) => {
  if (!save() || guards.some((wouldLose) => wouldLose())) event.preventDefault();
});
