// Finds typed words in a document, so that an answer can be picked without a pointer.

const MOST = 500;
const GAP = /\s*(?:\.\.\.|…)\s*/;
const FARTHEST = 2000;

const pattern = (words) => words.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");

/**
 * The [start, end] in the string of each place that reads as `typed`, whatever its case and spacing.
 * "first words ... last words" stands for a long stretch. Places that begin a word come first.
 */
export function findWords(text, typed) {
  const [first, last] = typed.trim().split(GAP).filter(Boolean);
  if (!first) return [];
  const source = pattern(first) + (last ? `[^]{0,${FARTHEST}}?${pattern(last)}` : "");
  const search = (expression) => {
    const found = [];
    for (const { index, 0: words } of text.matchAll(new RegExp(expression, "giu"))) {
      if (found.push([index, index + words.length]) === MOST) break;
    }
    return found;
  };
  const whole = search(`(?<![\\p{L}\\p{N}])${source}`);
  const starts = new Set(whole.map(([start]) => start));
  return [...whole, ...search(source).filter(([start]) => !starts.has(start))];
}
