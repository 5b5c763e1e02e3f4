// Things to click: the examples, and an example's questions that have not been asked yet.

import { button, byId, element, span } from "../common/dom.js";
import { EXAMPLES } from "../examples/texts.js";
import { replaceText, source } from "./source.js";

export function showExamples(ask) {
  const rows = EXAMPLES.map((example) => {
    const [question] = example.suggested;
    const open = () => {
      replaceText(example);
      ask(question);
    };
    return element("li", {}, button("", open, span("what", question), span("fact", example.name)));
  });
  byId("example-list").replaceChildren(...rows);
}

export function showSuggestions(ask) {
  const { suggested, asked } = source();
  const list = byId("suggestion-list");
  const hadFocus = list.contains(document.activeElement);
  const left = suggested.filter((question) => !asked.some((entry) => entry.question === question));
  list.replaceChildren(...left.map((question) => button("", () => ask(question), question)));
  byId("suggestions").hidden = !left.length;
  const next = byId("cards").querySelector("button") ?? byId("curl");
  if (hadFocus) next.focus({ preventScroll: true });
}
