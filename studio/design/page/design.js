// The Design page: the parts of the study at the left, and the chosen one at the right.

import "../common/shell.js";
import { get, post } from "../common/api.js";
import { ask } from "../common/dialogs.js";
import { button, byId, callout, el, emptyState, fill } from "../common/dom.js";
import { place, rememberPlace } from "../common/drafts.js";
import { fieldsOf, keepDrawn, refresh, reveal } from "../common/forms/form.js";
import { moved } from "../common/forms/lists.js";
import { Setting, titlesAlong } from "../common/forms/setting.js";
import { statusLine } from "../common/forms/status.js";
import { isSame, Settings } from "../common/forms/store.js";
import { addPage, blockPage, setBlocks } from "./blocks.js";
import { examplesPage } from "./examples.js";
import { blocksOf, hintsFor, known } from "./hints.js";
import { BLOCKS, kindOf, nameOf } from "./kinds.js";
import { previewPage } from "./preview.js";

const BASICS = ["title", "conditions", "seed"];
// The server lists the last three among the blocks.
const NO_PAGE = [...BASICS, "blocks", "video", "magazine", "web"];

const store = new Settings("study.toml");
const page = byId("part");
let part = place("part");
let previewedBlock = "";
let listedParts;

const root = () => new Setting(store, hintsFor);
const blocks = () => blocksOf(store.values);
const blockAt = (name) => Number(name.match(/^block-(\d+)$/)?.[1] ?? -1);
const tables = () => Object.keys(store.schema.properties).filter((key) => !NO_PAGE.includes(key));

function partOf([table, at]) {
  if (table === "blocks") return at === undefined ? "add" : `block-${at}`;
  return tables().includes(table) ? table : "basics";
}

function go(name, block = "") {
  part = name;
  previewedBlock = block;
  rememberPlace({ part, screen: null });
  redraw();
  page.scrollTop = 0;
  drawParts();
  if (part === "results") lookUpNames();
}

function content() {
  if (blockAt(part) >= blocks().length || !part) part = blocks().length ? "block-0" : "add";
  if (blockAt(part) >= 0) return blockPage(root(), blockAt(part), go);
  if (part === "add") return addPage(root(), go);
  if (["examples", "preview"].includes(part) && store.problems.length) {
    return [emptyState("The study is not complete yet", "Mend what the line below names, and this will show.")];
  }
  if (part === "examples") return examplesPage(store);
  if (part === "preview") return previewPage(store, previewedBlock);
  if (!tables().includes(part)) return [el("h1", {}, "Title and conditions"), el("div", { class: "card" }, fieldsOf(root(), BASICS))];
  const setting = root().child(part);
  const heading = el("div", {}, el("h1", {}, setting.declared.title), el("p", { class: "soft" }, setting.declared.description));
  return [heading, el("div", { class: "card" }, fieldsOf(setting))];
}

function partButton(name, ...words) {
  const hasMistake = store.problems.some((problem) => problem.place.length && partOf(problem.place) === name);
  const className = `item${name === "add" ? " add" : ""}${hasMistake ? " holds-mistake" : ""}`;
  return button(words, () => go(name), { class: className, "aria-current": name === part ? "true" : null, "data-part": name });
}

function blockButton(block, at) {
  const name = el("span", { class: "clipped", title: nameOf(block) }, nameOf(block));
  const kind = BLOCKS[kindOf(block)]?.[0] ?? "";
  const item = partButton(`block-${at}`, el("span", { class: "number" }, String(at + 1)), name, el("small", { class: "clipped" }, kind));
  item.draggable = true;
  item.ondragstart = (event) => event.dataTransfer.setData("adgaze/block", String(at));
  item.ondragover = () => item.classList.add("target");
  item.ondragleave = () => item.classList.remove("target");
  item.ondrop = (event) => {
    const from = event.dataTransfer.getData("adgaze/block");
    item.classList.remove("target");
    if (!from) return;
    setBlocks(root(), moved(blocks(), Number(from), at));
    go(`block-${at}`);
  };
  return item;
}

function drawParts() {
  if (!store.values) return;
  const now = [part, blocks().map((block) => [nameOf(block), kindOf(block)]), store.problems.map((problem) => problem.place.slice(0, 2))];
  if (isSame(listedParts, (listedParts = now))) return;
  const list = byId("parts");
  const focused = list.querySelector(":focus")?.dataset.part;
  fill(
    list,
    partButton("basics", "Title and conditions"),
    el("h2", {}, "Session"),
    blocks().map(blockButton),
    partButton("add", "+ Add a block"),
    el("h2", {}, "Look it over"),
    partButton("examples", "Who gets what"),
    partButton("preview", "Preview"),
    el("h2", {}, "Settings"),
    tables().map((key) => partButton(key, root().child(key).declared.title)),
  );
  list.querySelector(`[data-part="${focused}"]`)?.focus();
}

/** A block goes by its name. */
function wordsFor(steps) {
  const words = titlesAlong(root(), steps);
  const block = steps[0] === "blocks" && blocks()[steps[1]];
  return (block ? [nameOf(block), ...words.slice(2)] : words).join(" › ");
}

async function confirm() {
  const list = (texts) => el("ul", {}, texts.map((text) => el("li", {}, text)));
  const meaning = el("div", {}, el("progress", { "aria-label": "Comparing with the sessions" }));
  const asked = post("consequences", { values: store.values });
  asked.then((sentences) => fill(meaning, list(sentences)), (error) => fill(meaning, callout("problem", error.message)));
  const body = [el("h3", {}, "What changes"), list(store.unconfirmed), el("h3", {}, "What it means for the data"), meaning];
  return ask({ title: "Change a running study?", body, yes: "Save", no: "Not now", submit: () => asked });
}

async function lookUpNames() {
  Object.assign(known, await post("names", { values: store.values }));
  refresh(page);
}

function goTo(steps) {
  go(partOf(steps));
  reveal(page, steps);
}

const redraw = keepDrawn(page, store, () => el("div", { class: "sheet stack" }, content()));
let hadProblems = false;
store.addEventListener("replace", drawParts);
store.addEventListener("status", () => {
  drawParts();
  if (!store.values) fill(page, emptyState("study.toml cannot be read", "Mend it in a text editor as the line below says. This page then shows it."));
  const hasProblems = store.problems.length > 0;
  if (hasProblems !== hadProblems && ["examples", "preview"].includes(part)) redraw();
  hadProblems = hasProblems;
});
document.body.append(statusLine(store, { goTo, wordsFor, confirm }));
Object.assign(known, await get("offers"));
await store.start();
if (part === "results" && store.values) lookUpNames();
