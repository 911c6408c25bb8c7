// Controls for the study's files. They change only the settings: no file is ever deleted or overwritten.

import { get, post, withQuery } from "../api.js";
import { ask, guarded, notify } from "../dialogs.js";
import { button, counted, el, fill } from "../dom.js";
import { tickedOr } from "../folders.js";
import { dropZone, withCarousels } from "./dropping.js";
import { iconButton, moved, removeButton } from "./lists.js";
import { asList } from "./setting.js";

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

function signOf(file) {
  if (file.kind === "folder") return file.isCarousel ? "Carousel" : "Folder";
  return file.problem ? "!" : baseName(file.path).split(".").at(-1);
}

function thumbnail(file) {
  if (!["picture", "video"].includes(file.kind)) return el("div", { class: "sign" }, signOf(file));
  const src = withQuery("../common/thumbnail", { path: file.path });
  const picture = el("img", { src, alt: "", loading: "lazy" });
  picture.onerror = () => picture.replaceWith(el("div", { class: "sign problem" }, "Cannot be read"));
  return picture;
}

function notifyTakenOut(file, undo) {
  notify(`${baseName(file.path)} is out of the block. Its file is kept.`, "info", button("Undo", undo));
}

function tile(file, ...buttons) {
  const name = el("span", { class: "clipped", title: file.path }, baseName(file.path));
  const problem = file.problem && el("small", { class: "mistake" }, file.problem);
  let note = "";
  if (file.names.length > 1) note = counted(file.names.length, "page");
  else if (file.kind === "video") note = "video";
  const below = el("div", { class: "row spread" }, el("small", {}, note), el("span", {}, buttons));
  return el("div", { class: "file" }, thumbnail(file), name, problem, below);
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
    const up = button("↑ Up", () => show(path.split("/").slice(0, -1).join("/") || "."), {
      class: "small",
      disabled: path === ".",
    });
    fill(heading, up, el("b", {}, path === "." ? "The study's folder" : path));
    fill(list, files.map(entry));
  }
  function entry(file) {
    const path = file.path.replace(/^\.\//, "");
    if (file.kind === "folder") return button(baseName(path), () => show(path), { class: "plain folder" });
    return el("label", { class: "check" }, el("input", { type: "checkbox", value: path }), baseName(path));
  }
  const submit = () => tickedOr(list, folder);
  show("stimuli");
  return ask({
    title: "Files of this study",
    body: [heading, list, el("small", {}, "Tick some files, or none for the whole folder.")],
    yes: "Use",
    submit,
  });
}

function fromStudyButton(added) {
  async function choose() {
    const paths = await chooseInStudy();
    if (paths) await added(paths);
  }
  return button("From this study…", guarded(choose), { class: "small" });
}

/** The paths without any loose file that is no picture, PDF or video. Those are named. */
export async function showable(paths) {
  const found = await Promise.all(paths.map(listed));
  const refused = paths.filter((_, at) => !found[at].is_folder && found[at].files[0].kind === "other");
  if (refused.length) {
    notify(
      `Not added: ${refused.map(baseName).join(", ")}. Only readable pictures, PDFs and videos can be shown.`,
      "problem",
    );
  }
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
      return files
        .filter(isShown)
        .map((file) => ({ ...file, within: paths()[at], isCarousel: file.kind === "folder" }));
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
    async function takeOut() {
      const before = paths();
      await change(await without(file));
      notifyTakenOut(file, () => change(before));
    }
    return tile(file, removeButton(guarded(takeOut)));
  }
  function orderedTile(file, at, files) {
    const all = files.map((one) => one.path);
    function step(sign, label, to) {
      async function move() {
        await change(moved(all, at, to));
        // At either end the other arrow gets the focus, where one more Enter does no harm.
        const now = tiles.children[to];
        (now.querySelector(`[aria-label="${label}"]:enabled`) ?? now.querySelector("button:enabled")).focus();
      }
      return iconButton(sign, label, move, to < 0 || to === all.length);
    }
    function takeOut() {
      change(all.toSpliced(at, 1));
      notifyTakenOut(file, () => added([file.path]));
    }
    return tile(file, step("←", "Earlier", at - 1), step("→", "Later", at + 1), removeButton(takeOut));
  }
  async function change(list) {
    setting.set(list);
    if (tiles.isConnected) await draw();
    else setting.store.replace(setting.store.values);
  }
  async function draw() {
    const files = await shownFiles();
    fill(tiles, files.map(hasCarousels ? feedTile : orderedTile));
    tiles.dispatchEvent(new Event("listed", { bubbles: true }));
  }
  async function added(offered) {
    const news = await showable(offered);
    const names = news.map(baseName);
    const present = (await shownFiles()).map((file) => file.path);
    const replaced = present.filter((path) => names.includes(baseName(path)) && !news.includes(path));
    if (hasCarousels && replaced.length) {
      throw new Error(
        `The feed has ${replaced.map(baseName).join(", ")} already. Take that out first, or give the new file another name.`,
      );
    }
    const kept = replaced.length
      ? present.map((path) => news[names.indexOf(baseName(path))] ?? path)
      : paths();
    if (replaced.length) {
      notify(`The new file takes the place of ${replaced.map(baseName).join(", ")}.`, "info");
    }
    await change([...kept, ...news.filter((path) => !kept.includes(path) && !present.includes(path))]);
  }
  draw();
  return el(
    "div",
    { class: "entries" },
    tiles,
    dropZone("Drop files here, or", added, {
      further: fromStudyButton(added),
      arrange: hasCarousels ? withCarousels : undefined,
    }),
  );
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
    const file = is_folder ? { path: setting.value, kind: "folder", names: [] } : files[0];
    const remove = removeButton(() => change(undefined));
    fill(tiles, tile(file, remove));
  }
  const added = (paths) => change(paths[0]);
  draw();
  return el(
    "div",
    { class: "entries" },
    tiles,
    dropZone("Drop it here, or", added, { single: true, further: fromStudyButton(added) }),
  );
}
