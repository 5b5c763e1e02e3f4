// Starts the two views, and shows the one that the address names.

import { openFile } from "./ask/files.js";
import { revealResult } from "./ask/result.js";
import { startAsking } from "./ask/view.js";
import { byId } from "./common/dom.js";
import { onDrop } from "./common/drops.js";
import { revealCell } from "./table/review.js";
import { addFiles, startTable } from "./table/view.js";

const inTable = () => location.hash === "#table";

function showView() {
  for (const [name, shown] of Object.entries({ ask: !inTable(), table: inTable() })) {
    byId(`${name}-view`).hidden = !shown;
    byId(`${name}-link`).ariaCurrent = shown ? "page" : null;
  }
  if (inTable()) revealCell();
  else revealResult();
}

addEventListener("hashchange", showView);
showView();
startAsking();
startTable();
onDrop((files) => {
  if (!inTable() && files.length === 1 && !files[0].inFolder) return openFile(files[0].file);
  location.hash = "table";
  return addFiles(files);
});
