// The API counts code points, and JavaScript's strings count UTF-16 units.

const PAIR = /[\u{10000}-\u{10ffff}]/gu;

/** How many of the ascending `values` are below `limit`. */
export function countBelow(values, limit) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A function from an offset in code points of `text` to the index in the string. */
export function indexer(text) {
  const pairs = Array.from(text.matchAll(PAIR), (match, before) => match.index - before);
  return (offset) => offset + countBelow(pairs, offset);
}

export function codePoints(text) {
  return text.length - (text.match(PAIR)?.length ?? 0);
}
