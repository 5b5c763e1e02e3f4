// Where a text's pages begin, in code points, and how that moves when the text changes.

import { suffix } from "../common/format.js";
import { codePoints, countBelow } from "./offsets.js";

const UNITS = { ".xlsx": "sheet", ".pptx": "slide" };

/** What a file of this name has in place of pages. */
export const pageUnit = (name) => UNITS[suffix(name)] ?? "page";

/** From 1, or null in a text without pages. */
export const pageAt = (pageStarts, offset) => countBelow(pageStarts, offset + 1) || null;

/**
 * The page starts after one stretch of `before` was replaced, which left the caret at `caret`.
 * `swallowed` says whether a page began inside that stretch.
 */
export function followEdit(pageStarts, before, after, caret) {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  // The caret tells which of several equal characters was typed or deleted.
  const longestTail = Math.min(shorter, after.length - caret);
  while (tail < longestTail && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  while (head < shorter - tail && before[head] === after[head]) head++;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const from = codePoints(before.slice(0, head));
  const [was, is] = [before, after].map((text) => codePoints(text.slice(0, text.length - tail)));
  return {
    pageStarts: pageStarts.map((start) => (start <= from ? start : Math.max(start - was, 0) + is)),
    swallowed: pageStarts.some((start) => from < start && start <= was),
  };
}

/** A text area turns every line end into a line feed. */
export function withLineFeeds(text, pageStarts) {
  let [offset, last] = [0, 0];
  const returns = Array.from(text.matchAll(/\r\n/g), ({ index }) => {
    offset += codePoints(text.slice(last, index));
    last = index;
    return offset;
  });
  return {
    text: text.replace(/\r\n?/g, "\n"),
    pageStarts: pageStarts.map((start) => start - countBelow(returns, start)),
  };
}
