// A block's page, and the page for adding one.

import { post } from "../common/api.js";
import { guarded } from "../common/dialogs.js";
import { button, el, firstClickOnly, titled } from "../common/dom.js";
import { draft, draftNames } from "../common/drafts.js";
import { dropZone } from "../common/forms/dropping.js";
import { listed, showable } from "../common/forms/files.js";
import { fieldsOf, ofKind } from "../common/forms/form.js";
import { moved } from "../common/forms/lists.js";
import { live } from "../common/forms/plain.js";
import { followJob } from "../common/jobs.js";
import { articlesCard } from "./articles.js";
import { blocksOf } from "./hints.js";
import { BLOCKS, freeName, kindOf, nameOf } from "./kinds.js";

function blockSetting(root, at) {
  const blocks = root.child("blocks");
  return blocks.child(at, blocks.schema.items);
}

export function setBlocks(root, blocks) {
  root.store.edit({ ...root.store.values, blocks });
}

export function blockPage(root, at, go) {
  const setting = blockSetting(root, at);
  const blocks = () => blocksOf(root.store.values);
  const [kind, about] = BLOCKS[kindOf(setting.own)] ?? [kindOf(setting.own), ""];
  const heading = el("h1", { class: "grow clipped" });
  live(
    heading,
    () => nameOf(setting.own ?? {}),
    (name) => (heading.textContent = name),
  );

  function tool(words, change, disabled = false) {
    const click = () => {
      change();
      /** @type {any} */ (document.querySelector(`[data-tool="${words}"]:enabled`))?.focus();
    };
    return button(words, firstClickOnly(click), { class: "small", disabled, "data-tool": words });
  }
  function move(to) {
    setBlocks(root, moved(blocks(), at, to));
    go(`block-${to}`);
  }
  function duplicate() {
    const name = freeName(nameOf(setting.own), blocks().map(nameOf));
    setBlocks(root, blocks().toSpliced(at + 1, 0, { ...setting.own, name }));
    go(`block-${at + 1}`);
  }
  function remove() {
    const removed = setting.own;
    // Its articles' unsaved changes would otherwise be warned of for ever.
    const isLastUser = blocks().filter((block) => block.articles === removed.articles).length === 1;
    for (const name of draftNames()) {
      if (isLastUser && name.startsWith(`${removed.articles}/`)) draft(name).clear();
    }
    setBlocks(root, blocks().toSpliced(at, 1));
    go(blocks().length ? `block-${Math.max(at - 1, 0)}` : "add");
    root.store.offerUndo(`Removed the block ${nameOf(removed)}.`, (values) => ({
      ...values,
      blocks: blocksOf(values).toSpliced(at, 0, removed),
    }));
  }
  const tools = [
    tool("Preview", () => go("preview", nameOf(setting.own))),
    tool("↑ Earlier", () => move(at - 1), at === 0),
    tool("↓ Later", () => move(at + 1), at === blocks().length - 1),
    tool("Duplicate", duplicate),
    tool("Remove", remove),
  ];
  const header = el(
    "div",
    {},
    el("div", { class: "row spread" }, heading, el("div", { class: "row" }, tools)),
    el("p", { class: "soft" }, `${kind}. ${about}`),
  );
  return [
    header,
    el("div", { class: "card" }, fieldsOf(setting)),
    kindOf(setting.own) === "web" && articlesCard(setting),
  ];
}

export function addPage(root, go) {
  const blocks = () => blocksOf(root.store.values);
  const progress = el("div");
  function add(kind, values = {}) {
    const name = freeName(kind === "stills" ? "pictures" : kind, blocks().map(nameOf));
    const { kind: tag, ...blank } = ofKind(blockSetting(root, 0), kind);
    // Files and questions are added in the form. Blank ones would only be in the way.
    const lists = Object.keys(blank).filter((key) => Array.isArray(blank[key]));
    const emptyLists = Object.fromEntries(lists.map((key) => [key, []]));
    setBlocks(root, [...blocks(), { kind: tag, name, ...emptyLists, ...values }]);
    go(`block-${blocks().length - 1}`);
  }
  async function choose(kind) {
    const job = await post("starter", { kind });
    add(kind, job ? await followJob(job, progress) : {});
  }
  async function dropped(paths) {
    const found = await Promise.all(paths.map(listed));
    const holding = (kind) => paths.filter((_, at) => found[at].files.some((file) => file.kind === kind));
    if (!holding("picture").length && !holding("video").length) {
      const problem = found.flatMap(({ files }) => files).find((file) => file.problem)?.problem;
      throw new Error(
        problem ?? "There is no picture, PDF or video among those files. Save pictures as PNG or JPEG.",
      );
    }
    await showable(paths);
    if (holding("picture").length) add("stills", { pictures: holding("picture"), duration_s: 5 });
    if (holding("video").length) add("video", { ads: holding("video"), viewings: 1 });
  }
  const zone = dropZone("Drop pictures, PDFs or videos here, or", dropped);
  zone.classList.add("large");
  const offered = Object.keys(blockSetting(root, 0).declared.discriminator.mapping);
  const kinds = [...new Set([...Object.keys(BLOCKS), ...offered])].filter((kind) => offered.includes(kind));
  const click = guarded((event) => choose(event.currentTarget.value));
  function card(kind) {
    const [title, about] = BLOCKS[kind] ?? [kind, ""];
    return button([el("b", {}, title), el("small", {}, about)], click, { class: "kind", value: kind });
  }
  const heading = titled(
    "Add a block",
    "A session is a list of blocks. Each shows something or asks something.",
  );
  return [heading, zone, progress, el("div", { class: "tiles" }, kinds.map(card))];
}
