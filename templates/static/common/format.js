// Numbers and names as the page writes them.

export const number = (value) => value.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export function percent(share) {
  if (share < 0.01) return "<1%";
  return `${Math.min(Math.round(100 * share), 99)}%`;
}

export const facts = (...parts) => parts.filter(Boolean).join(" · ");

export const suffix = (name) => name.slice(name.lastIndexOf(".")).toLowerCase();
