// Shows a text with marks in it. The text is cut into leaves (blocks of prose and cells of tables),
// and a change of marks redraws only the leaves that it touches, so a long text stays responsive.

import { element } from "../common/dom.js";
import { blocks } from "./blocks.js";
import { codePoints, countBelow, indexer } from "./offsets.js";
import { pageAt, pageUnit } from "./pages.js";

const AROUND = 80;
const MARGIN = 24;

export class Viewer {
  #shown = { text: "", pageStarts: [], name: "" };
  #index = indexer("");
  #starts = [];
  #leaves = [];
  #marked = new Set();

  constructor(view) {
    this.view = view;
  }

  /** A text other than the one before is shown from its top. */
  setText({ text, pageStarts, name }) {
    if (text === this.#shown.text && pageStarts === this.#shown.pageStarts) return;
    this.#shown = { text, pageStarts, name };
    [this.#index, this.#starts, this.#leaves, this.#marked] = [indexer(text), [], [], new Set()];
    const edges = [0, ...pageStarts.map(this.#index), text.length];
    const nodes = document.createDocumentFragment();
    for (let page = 0; page <= pageStarts.length; page++) {
      for (const block of blocks(text, edges[page], edges[page + 1])) {
        const node = element("div", { className: `${block.kind}-block` }, this.#content(block));
        if (page && block.start === edges[page]) {
          Object.assign(node.dataset, { page, unit: pageUnit(name) });
        }
        nodes.append(node);
      }
    }
    this.view.replaceChildren(nodes);
    this.view.scrollTo(0, 0);
  }

  #content({ start, end, rows }) {
    if (!rows) return this.#leaf(start, end);
    const lines = rows.map((cells, row) => {
      const line = element("div");
      const stop = rows[row + 1]?.[0] ?? end;
      cells.forEach((cell, at) => line.append(this.#leaf(cell, cells[at + 1] ?? stop)));
      return line;
    });
    return element("div", { dir: "auto" }, ...lines);
  }

  #leaf(start, end) {
    this.#starts.push(start);
    this.#leaves.push(element("div", { className: "leaf" }, this.#shown.text.slice(start, end)));
    return this.#leaves.at(-1);
  }

  /**
   * Each mark is {start, end} in code points. An answer has a `kind`, and may be a `guess` and have
   * a `tag` to follow it. Any other mark has a `heat` from 0 to 1.
   */
  setMarks(marks) {
    const [starts, { text }] = [this.#starts, this.#shown];
    const byLeaf = new Map([...this.#marked].map((leaf) => [leaf, []]));
    this.#marked = new Set();
    for (const mark of marks) {
      const [start, end] = [this.#index(mark.start), this.#index(mark.end)];
      for (let leaf = countBelow(starts, start + 1) - 1; starts[leaf] < end; leaf++) {
        byLeaf.set(leaf, [...(byLeaf.get(leaf) ?? []), { ...mark, start, end }]);
        this.#marked.add(leaf);
      }
    }
    for (const [leaf, inside] of byLeaf) {
      const nodes = withAnswers(text, starts[leaf], starts[leaf + 1] ?? text.length, inside);
      this.#leaves[leaf].replaceChildren(...nodes);
    }
  }

  /** Centres a mark in the pane. With `page`, the page too scrolls as far as it must to show it. */
  reveal(selector, { page = true } = {}) {
    const { view } = this;
    const mark = view.querySelector(selector);
    if (!mark) return;
    const [inner, outer] = [mark.getBoundingClientRect(), view.getBoundingClientRect()];
    if (inner.top < outer.top + MARGIN || inner.bottom > outer.bottom - MARGIN) {
      view.scrollTop += inner.top - outer.top - Math.max(outer.height - inner.height, 0) / 2;
    }
    if (inner.left < outer.left || inner.right > outer.right) {
      view.scrollLeft += inner.left - outer.left - Math.max(outer.width - inner.width, 0) / 2;
    }
    if (page) mark.scrollIntoView({ block: "nearest" });
  }

  /** The part of the text that the user has selected, without white space at its ends, or null. */
  selection() {
    const selection = getSelection();
    if (selection.isCollapsed || !this.view.contains(selection.anchorNode)) return null;
    const range = selection.getRangeAt(0);
    const lengthBefore = (node, offset) => {
      const before = new Range();
      before.selectNodeContents(this.view);
      const side = before.comparePoint(node, offset); // a drag may end outside the pane
      if (!side) before.setEnd(node, offset);
      return side < 0 ? 0 : before.toString().length;
    };
    const from = lengthBefore(range.startContainer, range.startOffset);
    const words = this.#shown.text.slice(from, lengthBefore(range.endContainer, range.endOffset));
    const start = from + words.length - words.trimStart().length;
    return words.trim() ? this.spanAt(start, start + words.trim().length) : null;
  }

  /** From indices in the string to {start, end} in code points. */
  spanAt(from, to) {
    const start = codePoints(this.#shown.text.slice(0, from));
    return { start, end: start + codePoints(this.#shown.text.slice(from, to)) };
  }

  textOf({ start, end }) {
    return this.#shown.text.slice(this.#index(start), this.#index(end));
  }

  surroundings({ start, end }) {
    return this.textOf({ start: Math.max(start - AROUND, 0), end: end + AROUND });
  }

  /** Such as "page 3", or "" in a text without pages. */
  place({ start }) {
    const page = pageAt(this.#shown.pageStarts, start);
    return page ? `${pageUnit(this.#shown.name)} ${page}` : "";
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

function withAnswers(text, start, end, marks) {
  const [answers, heats] = [marks.filter((mark) => mark.kind), marks.filter((mark) => !mark.kind)];
  return pieces(start, end, answers).flatMap(([from, to, over]) => {
    const nodes = withHeat(text, from, to, heats);
    if (!over.length) return nodes;
    const node = element("mark", { className: over.map((mark) => mark.kind).join(" ") }, ...nodes);
    node.classList.toggle("guess", over.every((mark) => mark.guess));
    const tags = over.filter((mark) => mark.tag && mark.end === to).map((mark) => mark.tag);
    if (tags.length) node.dataset.tag = tags.join(" ");
    return node;
  });
}

function withHeat(text, start, end, marks) {
  return pieces(start, end, marks).map(([from, to, [mark]]) => {
    if (!mark) return text.slice(from, to);
    const node = element("span", { className: "heat" }, text.slice(from, to));
    node.style.setProperty("--heat", mark.heat);
    node.classList.toggle("hottest", mark.heat === 1);
    return node;
  });
}
