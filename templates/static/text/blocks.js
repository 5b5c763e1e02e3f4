// Cuts a stretch of text into blocks to lay out: prose, tables, and columns lined up with spaces.

const PROSE = 4000;
const TABLE_ROWS = 500;
const INNER_TAB = /\S *\t/;
const LINED_UP = /\S {3,}\S|[^\s.!?:;,] {2}\S|^ *[|+].*[|+]\s*$/;

/** Yields {kind, start, end}. A table also has `rows`, each a list of the starts of its cells. */
export function* blocks(text, start, end) {
  let proseStart = start;
  for (const { kind, lines } of runs(text, start, end)) {
    const isTable = kind === "table" && lines.some((line) => INNER_TAB.test(line.text));
    if (!isTable && !(kind === "columns" && lines.length > 1)) continue;
    yield* prose(text, proseStart, lines[0].start);
    proseStart = lines.at(-1).end;
    for (let first = 0; first < lines.length; first += TABLE_ROWS) {
      const some = lines.slice(first, first + TABLE_ROWS);
      yield { kind, start: some[0].start, end: some.at(-1).end, rows: isTable && some.map(cells) };
    }
  }
  yield* prose(text, proseStart, end);
}

/** Neighbouring lines of one kind. */
function runs(text, start, end) {
  const found = [];
  for (const { 0: line, index } of text.slice(start, end).matchAll(/[^\n]*\n|[^\n]+/g)) {
    const kind = line.includes("\t") ? "table" : LINED_UP.test(line) ? "columns" : "prose";
    if (found.at(-1)?.kind !== kind) found.push({ kind, lines: [] });
    found.at(-1).lines.push({ text: line, start: start + index, end: start + index + line.length });
  }
  return found;
}

function cells({ text, start, end }) {
  const afterTabs = Array.from(text.matchAll(/\t/g), ({ index }) => start + index + 1);
  return [start, ...afterTabs.filter((at) => at < end)];
}

/** Ends a block after a line break if one comes soon enough, or else after a sentence or a word. */
function* prose(text, start, end) {
  while (start < end) {
    const next = text.slice(start + PROSE, Math.min(start + 4 * PROSE, end));
    const gaps = next.length < 3 * PROSE ? ["\n"] : ["\n", ". ", "。", " "];
    const gap = gaps.find((candidate) => next.includes(candidate));
    let stop = Math.min(start + PROSE + (gap ? next.indexOf(gap) + gap.length : next.length), end);
    if (text.codePointAt(stop - 1) > 0xffff) stop += 1;
    yield { kind: "prose", start, end: stop };
    start = stop;
  }
}
