// Shows the text with marks in it. The text is cut into blocks, and a change of marks redraws only
// the blocks that it touches, so that a long text stays responsive.

import { byId, element } from "./dom.js";
import { countBelow, indexer } from "./offsets.js";

const BLOCK = 4000;
const AROUND = 80;
const view = byId("viewer");
let shown = { text: "", pageStarts: [] };
let index = indexer("");
let starts = [];
let marked = new Set();

export function setText(text, pageStarts) {
  if (text === shown.text && pageStarts === shown.pageStarts) return;
  [shown, index, marked] = [{ text, pageStarts }, indexer(text), new Set()];
  const pages = new Map(pageStarts.map((start, page) => [index(start), page + 1]));
  starts = [...new Set([...blockStarts(text), ...pages.keys()])].sort((a, b) => a - b);
  const blocks = document.createDocumentFragment();
  starts.forEach((start, block) => {
    const node = element("div", { dir: "auto" }, text.slice(start, starts[block + 1]));
    if (pages.has(start) && start < text.length) node.dataset.page = pages.get(start);
    blocks.append(node);
  });
  view.replaceChildren(blocks);
}

/** After a line break if one comes soon enough, or else after a sentence or a word. */
function* blockStarts(text) {
  for (let start = 0; start < text.length; ) {
    yield start;
    const next = text.slice(start + BLOCK, start + 4 * BLOCK);
    const gaps = next.length < 3 * BLOCK ? ["\n"] : ["\n", ". ", "。", " "];
    const gap = gaps.find((candidate) => next.includes(candidate));
    start += BLOCK + (gap ? next.indexOf(gap) + gap.length : next.length);
    if (text.codePointAt(start - 1) > 0xffff) start += 1;
  }
}

/** Each mark is {start, end} in code points, with a `kind` for an answer or a `heat` from 0 to 1. */
export function setMarks(marks) {
  const byBlock = new Map([...marked].map((block) => [block, []]));
  marked = new Set();
  for (const mark of marks) {
    const [start, end] = [index(mark.start), index(mark.end)];
    for (let block = countBelow(starts, start + 1) - 1; starts[block] < end; block++) {
      byBlock.set(block, [...(byBlock.get(block) ?? []), { ...mark, start, end }]);
      marked.add(block);
    }
  }
  for (const [block, inside] of byBlock) {
    const [start, end] = [starts[block], starts[block + 1] ?? shown.text.length];
    view.children[block].replaceChildren(...withAnswers(start, end, inside));
  }
}

/** Cuts [start, end) wherever a mark begins or ends, and gives each piece the marks over it. */
function pieces(start, end, marks) {
  const edges = marks.flatMap((mark) => [mark.start, mark.end]).filter((i) => start < i && i < end);
  const cuts = [...new Set([start, ...edges, end])].sort((a, b) => a - b);
  return cuts.slice(1).map((to, i) => {
    return [cuts[i], to, marks.filter((mark) => mark.start <= cuts[i] && to <= mark.end)];
  });
}

function withAnswers(start, end, marks) {
  const [answers, heats] = [marks.filter((mark) => mark.kind), marks.filter((mark) => !mark.kind)];
  return pieces(start, end, answers).flatMap(([from, to, over]) => {
    const nodes = withHeat(from, to, heats);
    const className = over.map((mark) => mark.kind).join(" ");
    return over.length ? element("mark", { className }, ...nodes) : nodes;
  });
}

function withHeat(start, end, marks) {
  return pieces(start, end, marks).map(([from, to, [mark]]) => {
    const text = shown.text.slice(from, to);
    if (!mark) return text;
    const node = element("span", { className: "heat" }, text);
    node.style.setProperty("--heat", mark.heat);
    node.classList.toggle("hottest", mark.heat === 1);
    return node;
  });
}

/** Centres a mark in the pane. With `page`, the page too scrolls as far as it must to show it. */
export function reveal(selector, { page = true } = {}) {
  const mark = view.querySelector(selector);
  if (!mark) return;
  const [inner, outer] = [mark.getBoundingClientRect(), view.getBoundingClientRect()];
  if (inner.top < outer.top + 24 || inner.bottom > outer.bottom - 24) {
    view.scrollTop += inner.top - outer.top - Math.max(outer.height - inner.height, 0) / 2;
  }
  if (page) mark.scrollIntoView({ block: "nearest" });
}

export const textOf = ({ start, end }) => shown.text.slice(index(start), index(end));

export const surroundings = ({ start, end }) =>
  textOf({ start: Math.max(start - AROUND, 0), end: end + AROUND });

export const pageOf = ({ start }) => countBelow(shown.pageStarts, start + 1);
