// Builds elements. Strings always become text nodes, so markup in a user's text stays text.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export const span = (className, text) => element("span", { className, dir: "auto" }, text);

export const button = (className, onclick, ...children) =>
  element("button", { type: "button", className, onclick }, ...children);

/** Marks one of a group of buttons as the chosen one. */
export function choose(group, chosen) {
  for (const other of group.querySelectorAll("button")) {
    other.setAttribute("aria-current", other === chosen);
  }
}

/** Has a button open a file input, and passes on the files that were chosen. */
export function onChooseFiles(opener, input, use) {
  opener.onclick = () => input.click();
  input.onchange = () => {
    if (input.files.length) use([...input.files]);
    input.value = "";
  };
}
