// Controls for the study's files. They change only the settings: no file is ever deleted or overwritten.

import { get, post, upload, withQuery } from "../api.js";
import { ask, guarded, notify } from "../dialogs.js";
import { button, counted, el, fill } from "../dom.js";
import { moved, removeButton } from "./lists.js";
import { asList } from "./setting.js";

const MOST_DROPPED = 5000;
// By path: what the server last said is there.
const listings = new Map();

export async function listed(path) {
  listings.set(path, await get("../common/files", { path }));
  return listings.get(path);
}

/** What results call the stimuli at these paths, as far as is known by now. */
export function stimulusNames(paths, hasCarousels = false) {
  const files = asList(paths).flatMap((path) => listings.get(path)?.files ?? []);
  return files.filter((file) => hasCarousels || file.kind !== "folder").flatMap((file) => file.names);
}

const baseName = (path) => path.split(/[/\\]/).at(-1);

/** Pairs of a path within the dropped folder, or a bare name, and the file. */
async function droppedFiles(entry, within = "") {
  if (entry.isFile) return [[within + entry.name, await new Promise((resolve, reject) => entry.file(resolve, reject))]];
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
  const wanted = pairs.filter(([path]) => !/(^|\/)(\.|Thumbs\.db$|desktop\.ini$)/i.test(path));
  if (wanted.length > MOST_DROPPED) throw new Error(`Add up to ${MOST_DROPPED} files at a time.`);
  wanted.sort(([one], [other]) => one.localeCompare(other, "en", { numeric: true }));
  const loose = wanted.map(([path]) => path).filter((path) => !path.includes("/"));
  const stop = new AbortController();
  const bar = el("progress", { max: wanted.length, value: 0, "aria-label": "Copying" });
  const step = el("small");
  // A dialog, since the block that the files are for must stay where it is meanwhile.
  ask({ title: "Copying into the study", body: [bar, step], yes: null, no: "Cancel" }).then(() => stop.abort());
  const folders = new Map();
  const paths = new Set();
  try {
    for (const [path, file] of wanted) {
      const top = path.includes("/") ? path.split("/")[0] : "";
      const isWhole = top || asOneFolder;
      if (!folders.has(top)) folders.set(top, await post("../common/new-folder", { name: top || (isWhole ? "files" : "added"), loose_files: isWhole ? [] : loose }));
      step.textContent = file.name;
      const stored = await upload("../common/upload", { path: `${folders.get(top)}/${top ? path.slice(top.length + 1) : path}` }, file, stop.signal);
      paths.add(isWhole ? folders.get(top) : stored);
      bar.value += 1;
    }
  } finally {
    bar.closest("dialog")?.close();
  }
  return [...paths];
}

/** A place to drop files or folders on, with buttons for the same. `added` gets their paths in the study. */
export function dropZone(words, added, { single = false, further = null, arrange = async (pairs) => pairs } = {}) {
  const take = (pairs) => guarded(async () => {
    const all = await arrange(await pairs);
    if (all.length) await added(await copyIn(all, single && all.length > 1));
  })();
  function chooser(text, properties) {
    const input = el("input", { type: "file", hidden: true, ...properties });
    input.onchange = () => {
      take([...input.files].map((file) => [file.webkitRelativePath || file.name, file]));
      input.value = "";
    };
    return [input, button(text, () => input.click(), { class: "small" })];
  }
  const buttons = [chooser(single ? "Choose a file…" : "Choose files…", { multiple: true }), chooser("Choose a folder…", { webkitdirectory: true })];
  const zone = el("div", { class: "drop" }, el("div", { class: "row" }, el("span", { class: "soft" }, words), buttons, further));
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

function tile(file, ...buttons) {
  const hasPicture = ["picture", "video"].includes(file.kind);
  const sign = el("div", { class: "sign" }, file.kind === "folder" ? (file.isCarousel ? "Carousel" : "Folder") : file.problem ? "!" : baseName(file.path).split(".").at(-1));
  const picture = hasPicture && el("img", { src: withQuery("../common/thumbnail", { path: file.path }), alt: "", loading: "lazy" });
  if (picture) picture.onerror = () => picture.replaceWith(el("div", { class: "sign problem" }, "Cannot be read"));
  const pages = file.names.length > 1 ? counted(file.names.length, "page") : file.kind === "video" ? "video" : "";
  const name = el("span", { class: "clipped", title: file.path }, baseName(file.path));
  const below = el("div", { class: "row spread" }, el("small", {}, pages), el("span", {}, buttons));
  return el("div", { class: "file" }, picture || sign, name, file.problem && el("small", { class: "mistake" }, file.problem), below);
}

/** Resolves to paths that are in the study already, or to null. */
function chooseInStudy() {
  const list = el("div", { class: "folder-list" });
  const heading = el("div", { class: "row" });
  let folder = "";
  async function show(path) {
    const { files, is_folder } = await listed(path);
    if (!is_folder) return show(".");
    folder = path;
    const up = button("↑ Up", () => show(path.split("/").slice(0, -1).join("/") || "."), { class: "small", disabled: path === "." });
    fill(heading, up, el("b", {}, path === "." ? "The study's folder" : path));
    fill(list, files.map((file) => {
      const own = file.path.replace(/^\.\//, "");
      if (file.kind === "folder") return button(baseName(own), () => show(own), { class: "plain folder" });
      return el("label", { class: "check" }, el("input", { type: "checkbox", value: own }), baseName(own));
    }));
  }
  function submit() {
    const ticked = [...list.querySelectorAll(":checked")].map((box) => box.value);
    return ticked.length ? ticked : [folder];
  }
  show("stimuli");
  return ask({ title: "Files of this study", body: [heading, list, el("small", {}, "Tick some files, or none for the whole folder.")], yes: "Use", submit });
}

function fromStudyButton(added) {
  return button("From this study…", guarded(async () => {
    const paths = await chooseInStudy();
    if (paths) await added(paths);
  }), { class: "small" });
}

/** In a feed, a folder within a listed folder is a carousel. A dropped folder of a few files may be meant as one. */
async function withCarousels(pairs) {
  const MOST_CARDS = 10;
  const arranged = [];
  for (const [top, own] of Map.groupBy(pairs, ([path]) => (path.includes("/") ? path.split("/")[0] : ""))) {
    const mayBeOne = top && own.length <= MOST_CARDS + 1 && own.every(([path]) => path.split("/").length === 2);
    let isOne = false;
    const choices = el("div", { class: "row" }, el("button", { class: "primary", onclick: () => (isOne = true) }, "One carousel"), el("button", {}, "Separate posts"));
    const body = [el("p", {}, "A carousel is one post, with cards that people swipe through."), choices];
    if (mayBeOne && !(await ask({ title: `Is “${top}” one carousel?`, body, yes: null, no: "Cancel" }))) return [];
    arranged.push(...own.map(([path, file]) => [isOne ? `${top}/${path}` : path, file]));
  }
  return arranged;
}

/** The paths without any loose file that is no picture, PDF or video. Those are named. */
export async function showable(paths) {
  const found = await Promise.all(paths.map(listed));
  const refused = paths.filter((_, at) => !found[at].is_folder && found[at].files[0].kind === "other");
  if (refused.length) notify(`Not added: ${refused.map(baseName).join(", ")}. Only readable pictures, PDFs and videos can be shown.`, "problem");
  return paths.filter((path) => !refused.includes(path));
}

export function filesControl(setting) {
  const { hasCarousels = false } = setting.hints;
  const tiles = el("div", { class: "files" });
  const paths = () => asList(setting.value).map(String);

  // A folder is listed file by file as soon as one of its files is moved or taken out.
  async function shownFiles() {
    const found = await Promise.all(paths().map(listed));
    const isShown = (file) => file.problem || (file.kind === "folder" ? hasCarousels : file.kind !== "other");
    return found.flatMap(({ files, is_folder }, at) => {
      if (!is_folder) return files;
      return files.filter(isShown).map((file) => ({ ...file, within: paths()[at], isCarousel: file.kind === "folder" }));
    });
  }
  // A feed's folders also hold captions and carousels, so they stay whole: a copy takes the folder's place.
  async function without(file) {
    const list = paths();
    if (!file.within) return list.filter((path) => path !== file.path);
    const isAlone = (await shownFiles()).filter((one) => one.within === file.within).length === 1;
    const copy = isAlone ? [] : [await post("../common/copy-without", { path: file.path })];
    return list.flatMap((path) => (path === file.within ? copy : [path]));
  }
  function feedTile(file) {
    return tile(file, removeButton(guarded(async () => {
      const before = paths();
      await change(await without(file));
      notify(`${baseName(file.path)} is out of the block. Its file is kept.`, "info", button("Undo", () => change(before)));
    })));
  }
  async function change(list) {
    setting.set(list);
    if (tiles.isConnected) await draw();
    else setting.store.replace(setting.store.values);
  }
  async function draw() {
    const files = await shownFiles();
    const all = files.map((file) => file.path);
    fill(tiles, files.map((file, at) => {
      if (hasCarousels) return feedTile(file);
      const step = (sign, label, to) => button(sign, async () => {
        await change(moved(all, at, to));
        // At either end the other arrow gets the focus, where one more Enter does no harm.
        const now = tiles.children[to];
        (now.querySelector(`[aria-label="${label}"]:enabled`) ?? now.querySelector("button:enabled")).focus();
      }, { class: "plain small", "aria-label": label, title: label, disabled: to < 0 || to === all.length });
      const remove = removeButton(() => {
        change(all.toSpliced(at, 1));
        notify(`${baseName(file.path)} is out of the block. Its file is kept.`, "info", button("Undo", () => added([file.path])));
      });
      return tile(file, step("←", "Earlier", at - 1), step("→", "Later", at + 1), remove);
    }));
    tiles.dispatchEvent(new Event("listed", { bubbles: true }));
  }
  async function added(offered) {
    const news = await showable(offered);
    const names = news.map(baseName);
    const present = (await shownFiles()).map((file) => file.path);
    const replaced = present.filter((path) => names.includes(baseName(path)) && !news.includes(path));
    if (hasCarousels && replaced.length) throw new Error(`The feed has ${replaced.map(baseName).join(", ")} already. Take that out first, or give the new file another name.`);
    const kept = replaced.length ? present.map((path) => news[names.indexOf(baseName(path))] ?? path) : paths();
    if (replaced.length) notify(`The new file takes the place of ${replaced.map(baseName).join(", ")}.`, "info");
    await change([...kept, ...news.filter((path) => !kept.includes(path) && !present.includes(path))]);
  }
  draw();
  return el("div", { class: "entries" }, tiles, dropZone("Drop files here, or", added, { further: fromStudyButton(added), arrange: hasCarousels ? withCarousels : undefined }));
}

/** One file, or one folder. */
export function fileControl(setting) {
  const tiles = el("div", { class: "files" });
  // Paths in a file that lies deeper in the study count from there.
  const within = setting.store.name.split("/").slice(0, -1);
  async function change(path) {
    setting.set(path && "../".repeat(within.length) + path);
    await draw();
  }
  async function draw() {
    if (!setting.value) return fill(tiles);
    const { files, is_folder } = await listed([...within, setting.value].join("/"));
    fill(tiles, tile(is_folder ? { path: setting.value, kind: "folder", names: [] } : files[0], removeButton(() => change(undefined))));
  }
  const added = (paths) => change(paths[0]);
  draw();
  return el("div", { class: "entries" }, tiles, dropZone("Drop it here, or", added, { single: true, further: fromStudyButton(added) }));
}
