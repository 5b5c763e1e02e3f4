// Compresses a text into a shorter string. Browsers ration storage by the character, so each one
// carries 15 bits, which keeps clear of the surrogates.

const BITS = 15;
const FIRST = 0x100;

const through = (data, transform) => new Response(new Blob([data]).stream().pipeThrough(transform));

/** Regroups numbers of `from` bits as numbers of `to` bits, padding the last with zeros. */
function regroup(values, from, to) {
  const result = new Uint16Array(Math.ceil((values.length * from) / to));
  let [held, bits, at] = [0, 0, 0];
  for (const value of values) {
    held = (held << from) | value;
    for (bits += from; bits >= to; bits -= to) result[at++] = held >> (bits - to) & ((1 << to) - 1);
    held &= (1 << bits) - 1;
  }
  if (bits) result[at] = held << (to - bits);
  return result;
}

export async function pack(text) {
  const packed = through(JSON.stringify(text), new CompressionStream("deflate"));
  const bytes = new Uint8Array(await packed.arrayBuffer());
  const units = regroup(bytes, 8, BITS).map((value) => value + FIRST);
  return `${bytes.length} ${new TextDecoder("utf-16le").decode(units)}`;
}

export function unpack(packed) {
  const [length, units] = packed.split(" ");
  const values = Uint16Array.from(units, (unit) => unit.charCodeAt() - FIRST);
  const bytes = Uint8Array.from(regroup(values, BITS, 8).subarray(0, Number(length)));
  return through(bytes, new DecompressionStream("deflate")).json();
}
