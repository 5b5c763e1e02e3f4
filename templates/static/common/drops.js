// Takes the files and folders that are dropped anywhere on the page.

/** `use` gets a list of {file, path, inFolder}. `file` is null for one that cannot be opened. */
export function onDrop(use) {
  // Anywhere, or a near miss would make the browser leave for the file.
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, async (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type !== "drop") return;
      const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
      use((await Promise.all(items.map(dropped))).flat());
    });
  }
}

/** The same for a file from an input. */
export const chosen = (file) => ({
  file,
  path: file.webkitRelativePath || file.name,
  inFolder: Boolean(file.webkitRelativePath),
});

function dropped(item) {
  const entry = item.webkitGetAsEntry();
  return entry?.isDirectory ? walk(entry) : chosen(item.getAsFile());
}

async function walk(entry) {
  const path = entry.fullPath.slice(1);
  try {
    if (entry.isFile) return [{ file: await new Promise(entry.file.bind(entry)), path, inFolder: true }];
    const [reader, found] = [entry.createReader(), []];
    for (;;) {
      const some = await new Promise(reader.readEntries.bind(reader)); // 100 at most
      if (!some.length) return found.flat();
      found.push(...(await Promise.all(some.map(walk))));
    }
  } catch {
    return [{ file: null, path, inFolder: true }];
  }
}
