// The Design page: the parts of the study at the left, and the chosen one at the right.

import "../common/shell.js";
import { get, post } from "../common/api.js";
import { ask } from "../common/dialogs.js";
import { bulleted, callout, el, emptyState, fill } from "../common/dom.js";
import { rememberPlace } from "../common/drafts.js";
import { fieldsOf } from "../common/forms/form.js";
import { moved } from "../common/forms/lists.js";
import { partButton, showParts, tablePart } from "../common/forms/parts.js";
import { Setting, titlesAlong } from "../common/forms/setting.js";
import { Settings } from "../common/forms/store.js";
import { addPage, blockPage, setBlocks } from "./blocks.js";
import { examplesPage } from "./examples.js";
import { blocksOf, hintsFor, known } from "./hints.js";
import { BLOCKS, kindOf, nameOf } from "./kinds.js";
import { planPage } from "./plan.js";
import { previewPage } from "./preview.js";
import { samePage } from "./same.js";

const BASICS = ["title", "conditions", "seed"];
// The server lists the last three among the blocks.
const NO_PAGE = [...BASICS, "blocks", "video", "magazine", "web"];

// These need settings without a mistake.
const OVERVIEWS = { examples: "Who gets what", preview: "Preview", plan: "How many people" };

const store = new Settings("study.toml");

const root = () => new Setting(store, hintsFor);
const blocks = () => blocksOf(store.values);
const blockAt = (name) => Number(name.match(/^block-(\d+)$/)?.[1] ?? -1);
const tables = () => Object.keys(store.schema.properties).filter((key) => !NO_PAGE.includes(key));

function partOf([table, at]) {
  if (table === undefined) return null;
  if (table === "blocks") return at === undefined ? "add" : `block-${at}`;
  return tables().includes(table) ? table : "basics";
}

function existing(part) {
  if (part && blockAt(part) < blocks().length) return part;
  return blocks().length ? "block-0" : "add";
}

function content(part, previewedBlock) {
  if (blockAt(part) >= 0) return blockPage(root(), blockAt(part), parts.go);
  if (part === "add") return addPage(root(), parts.go);
  if (Object.hasOwn(OVERVIEWS, part) && store.problems.length) {
    return emptyState("The study is not complete yet", "Mend what the line below names, and this will show.");
  }
  if (part === "examples") return examplesPage(store);
  if (part === "preview") return previewPage(store, previewedBlock);
  if (part === "results" || part === "plan") lookUpNames();
  if (part === "plan") return planPage(store);
  if (part === "same") return samePage(root().child(part));
  if (tables().includes(part)) return tablePart(root().child(part));
  return [el("h1", {}, "Title and conditions"), el("div", { class: "card" }, fieldsOf(root(), BASICS))];
}

function blockButton(block, at) {
  const name = el("span", { class: "clipped", title: nameOf(block) }, nameOf(block));
  const kind = BLOCKS[kindOf(block)]?.[0] ?? "";
  const item = partButton(
    `block-${at}`,
    el("span", { class: "number" }, String(at + 1)),
    name,
    el("small", { class: "clipped" }, kind),
  );
  item.draggable = true;
  item.ondragstart = (event) => event.dataTransfer.setData("adgaze/block", String(at));
  item.ondragover = () => item.classList.add("target");
  item.ondragleave = () => item.classList.remove("target");
  item.ondrop = (event) => {
    const from = event.dataTransfer.getData("adgaze/block");
    item.classList.remove("target");
    if (!from) return;
    setBlocks(root(), moved(blocks(), Number(from), at));
    parts.go(`block-${at}`);
  };
  return item;
}

function items() {
  return [
    partButton("basics", "Title and conditions"),
    el("h2", {}, "Session"),
    blocks().map(blockButton),
    partButton("add", "+ Add a block"),
    el("h2", {}, "Look it over"),
    Object.entries(OVERVIEWS).map(([part, title]) => partButton(part, title)),
    el("h2", {}, "Settings"),
    tables().map((key) => partButton(key, root().child(key).declared.title)),
  ];
}

/** A block goes by its name. */
function wordsFor(steps) {
  const words = titlesAlong(root(), steps);
  const block = steps[0] === "blocks" && blocks()[steps[1]];
  return (block ? [nameOf(block), ...words.slice(2)] : words).join(" › ");
}

async function confirm() {
  const meaning = el("div", {}, el("progress", { "aria-label": "Comparing with the sessions" }));
  const asked = post("consequences", { values: store.values });
  asked.then(
    (sentences) => fill(meaning, bulleted(sentences)),
    (error) => fill(meaning, callout("problem", error.message)),
  );
  const body = [
    el("h3", {}, "What changes"),
    bulleted(store.unconfirmed),
    el("h3", {}, "What it means for the data"),
    meaning,
  ];
  return ask({ title: "Change a running study?", body, yes: "Save", no: "Not now", submit: () => asked });
}

async function lookUpNames() {
  Object.assign(known, await post("names", { values: store.values }));
  parts.refresh();
}

const parts = showParts(store, {
  content,
  items,
  listed: () => blocks().map((block) => [nameOf(block), kindOf(block)]),
  existing,
  partOf,
  leave: () => rememberPlace({ screen: null }),
  wordsFor,
  confirm,
});
let hadProblems = false;
store.addEventListener("status", () => {
  const hasProblems = store.problems.length > 0;
  if (hasProblems !== hadProblems && Object.hasOwn(OVERVIEWS, parts.current())) parts.redraw();
  hadProblems = hasProblems;
});
Object.assign(known, await get("offers"));
await store.start();
