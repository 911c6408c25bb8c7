// Copies into the study the files and folders that are dropped on a page or chosen there.

import { post, upload } from "../api.js";
import { ask, guarded } from "../dialogs.js";
import { button, el } from "../dom.js";

const MOST_DROPPED = 5000;
const MOST_CARDS = 10;
// Hidden files, and those that Windows adds to a folder.
const SYSTEM_FILE = /(^|\/)(\.|Thumbs\.db$|desktop\.ini$)/i;

/** The dropped folder that a path lies in, or nothing for a loose file. */
const topFolder = (path) => (path.includes("/") ? path.split("/")[0] : "");

/** Pairs of a path within the dropped folder, or a bare name, and the file. */
async function droppedFiles(entry, within = "") {
  if (entry.isFile) {
    return [[within + entry.name, await new Promise((resolve, reject) => entry.file(resolve, reject))]];
  }
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length || found.length > MOST_DROPPED) return found;
    for (const one of batch) found.push(...(await droppedFiles(one, `${within}${entry.name}/`)));
  }
}

/** Copies files into the study, and resolves to the paths of the loose files and of the folders. */
async function copyIn(pairs, asOneFolder) {
  const wanted = pairs.filter(([path]) => !SYSTEM_FILE.test(path));
  if (wanted.length > MOST_DROPPED) throw new Error(`Add up to ${MOST_DROPPED} files at a time.`);
  wanted.sort(([one], [other]) => one.localeCompare(other, "en", { numeric: true }));
  const loose = wanted.map(([path]) => path).filter((path) => !path.includes("/"));
  const stop = new AbortController();
  const bar = el("progress", { max: wanted.length, value: 0, "aria-label": "Copying" });
  const step = el("small");
  // A dialog, since the block that the files are for must stay where it is meanwhile.
  ask({ title: "Copying into the study", body: [bar, step], yes: null, no: "Cancel" }).then(() =>
    stop.abort(),
  );
  const folders = new Map();
  const paths = new Set();
  try {
    for (const [path, file] of wanted) {
      const top = topFolder(path);
      const isWhole = top || asOneFolder;
      if (!folders.has(top)) {
        const wish = isWhole ? { name: top || "files" } : { name: "added", loose_files: loose };
        folders.set(top, await post("../common/new-folder", wish));
      }
      step.textContent = file.name;
      const within = top ? path.slice(top.length + 1) : path;
      const stored = await upload(
        "../common/upload",
        { path: `${folders.get(top)}/${within}` },
        file,
        stop.signal,
      );
      paths.add(isWhole ? folders.get(top) : stored);
      bar.value += 1;
    }
  } finally {
    bar.closest("dialog")?.close();
  }
  return [...paths];
}

/** A place to drop files or folders on, with buttons for the same. `added` gets their paths in the study. */
export function dropZone(
  words,
  added,
  { single = false, further = null, arrange = async (pairs) => pairs } = {},
) {
  async function copy(pairs) {
    const all = await arrange(await pairs);
    if (all.length) await added(await copyIn(all, single && all.length > 1));
  }
  const take = (pairs) => guarded(() => copy(pairs))();
  function chooser(text, properties) {
    const input = el("input", { type: "file", hidden: true, ...properties });
    input.onchange = () => {
      take([...input.files].map((file) => [file.webkitRelativePath || file.name, file]));
      input.value = "";
    };
    return [input, button(text, () => input.click(), { class: "small" })];
  }
  const buttons = [
    chooser(single ? "Choose a file…" : "Choose files…", { multiple: true }),
    chooser("Choose a folder…", { webkitdirectory: true }),
  ];
  const zone = el(
    "div",
    { class: "drop" },
    el("div", { class: "row" }, el("span", { class: "soft" }, words), buttons, further),
  );
  zone.ondragover = () => zone.classList.add("over");
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const read = items.map((item) => {
      const entry = item.webkitGetAsEntry();
      const file = item.getAsFile();
      return entry?.isDirectory ? droppedFiles(entry) : Promise.resolve([[file.name, file]]);
    });
    take(Promise.all(read).then((found) => found.flat()));
  };
  return zone;
}

/** In a feed, a folder within a listed folder is a carousel. A dropped folder of a few files may be meant as one. */
export async function withCarousels(pairs) {
  const arranged = [];
  for (const [top, own] of Map.groupBy(pairs, ([path]) => topFolder(path))) {
    const mayBeOne =
      top && own.length <= MOST_CARDS + 1 && own.every(([path]) => path.split("/").length === 2);
    let isOne = false;
    const choices = el(
      "div",
      { class: "row" },
      el("button", { class: "primary", onclick: () => (isOne = true) }, "One carousel"),
      el("button", {}, "Separate posts"),
    );
    const body = [el("p", {}, "A carousel is one post, with cards that people swipe through."), choices];
    if (mayBeOne && !(await ask({ title: `Is “${top}” one carousel?`, body, yes: null, no: "Cancel" }))) {
      return [];
    }
    arranged.push(...own.map(([path, file]) => [isOne ? `${top}/${path}` : path, file]));
  }
  return arranged;
}
