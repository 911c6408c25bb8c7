// What the forms of a study can offer, from the rest of the study.

import { get } from "../common/api.js";
import { button, callout, el, fill, firstClickOnly, select } from "../common/dom.js";
import { stimulusNames } from "../common/forms/files.js";
import { ofKind } from "../common/forms/form.js";
import { live } from "../common/forms/plain.js";
import { asList } from "../common/forms/setting.js";
import { isTable } from "../common/forms/store.js";
import { freeName, nameOf, QUESTIONS } from "./kinds.js";

// Filled in by the page, from the server.
export const known = { readyMade: [], measures: {}, experiences: {} };

// In this order. "…" stands for any other setting that is needed, or has been changed.
const FIRST_OF_BLOCK = [
  "name",
  "duration_s",
  "device",
  "pictures",
  "programme",
  "page",
  "posts",
  "ads",
  "captions",
  "slots",
  "pages",
  "names",
  "question",
  "options",
  "…",
  "versions",
  "questions",
];
const FIRST_OF_QUESTION = ["name", "text", "options", "min", "max", "ends", "codes", "…"];
const OUTSIDE_STUDY = /^(\.\.|[/\\]|[a-z]:)/i;
const FIVE_POINTS = ["Not at all", "A little", "Moderately", "Quite a lot", "Very much"];

const tables = (value) => asList(value).filter(isTable);
export const blocksOf = (values) => tables(values.blocks);
const questionsOf = (values) => blocksOf(values).flatMap((block) => tables(block.questions));
const optionsOf = (question) =>
  [...asList(question?.options), ...asList(question?.other)].filter(Boolean).map(String);
const levelsOf = (values) =>
  Object.values(values.conditions ?? {})
    .flat()
    .map(String);

function questionAdder(setting, add) {
  const taken = () => questionsOf(setting.store.values).map((question) => question.name);
  const item = setting.child(0, setting.schema.items);
  const addWithFreeName = (question) => add({ ...question, name: freeName(question.name, taken()) });
  const own = firstClickOnly(() =>
    addWithFreeName({ ...ofKind(item, "scale", { options: FIVE_POINTS }), name: "question" }),
  );
  const choices = known.readyMade.map((question, at) => [at, question.name.replaceAll("_", " ")]);
  const ready = select([["", "Ready-made question…"], ...choices], "", {
    "aria-label": "Ready-made question",
  });
  const addReady = button("Add it", () => addWithFreeName(known.readyMade[ready.value]), {
    class: "small",
    hidden: true,
  });
  ready.onchange = () => (addReady.hidden = ready.value === "");
  return [
    button("+ Add a question", own, { class: "small" }),
    el("span", { class: "joined" }, ready, addReady),
  ];
}

/** While a question on recall has no codes: what that means, and the ads' brands to fill them with. */
function brandsOffer(codes) {
  const holder = el("div");
  const needsCodes = () => /recall/i.test(codes.parent.own?.name) && !Object.keys(codes.container).length;
  async function draw() {
    fill(holder);
    if (!needsCodes()) return;
    const brands = await get("brands");
    const useBrands = () => codes.setAndRedraw(Object.fromEntries(brands.map((brand) => [brand, []])));
    const remedy = brands.length
      ? button(`Use the ads' brands: ${brands.join(", ")}`, useBrands, { class: "small" })
      : "Add them here, or first type each ad's brand under Regions.";
    const text = "This question gives no figures until it has brands to look for. ";
    fill(holder, needsCodes() && callout("warning", text, remedy));
  }
  return live(holder, needsCodes, draw);
}

function questionHints(setting, question, within) {
  const [key, entry, ...deeper] = within;
  const { values } = setting.store;
  if (key === undefined) {
    return {
      first: FIRST_OF_QUESTION,
      kinds: QUESTIONS,
      summary: [question.text || "New question", question.name],
    };
  }
  if (deeper.length) return {};
  if (key === "show_if") {
    const asked = questionsOf(values);
    const earlier = asked.slice(0, asked.indexOf(question)).filter((one) => optionsOf(one).length);
    if (entry === undefined) return { noun: "Question", keys: earlier.map((one) => one.name) };
    return { ticks: optionsOf(earlier.findLast((one) => one.name === entry)) };
  }
  if (entry !== undefined) return {};
  if (key === "end_if" || key === "exclusive") return { ticks: optionsOf(question) };
  if (key === "quota") return { noun: "Answer", keys: optionsOf(question) };
  return key === "codes" ? { noun: "Brand", note: () => brandsOffer(setting) } : {};
}

/** `depth` counts the steps below `versions`: to an ad, one of its versions, and one of that one's files. */
function versionHints(values, block, depth) {
  if (depth === 0) {
    const [firstFactor = ["A", "B"]] = Object.values(values.conditions ?? {});
    return { noun: "Ad", blank: Object.fromEntries(asList(firstFactor).map((level) => [level, [""]])) };
  }
  if (depth === 1) return { noun: "Version", keys: levelsOf(values), blank: [""] };
  const paths = ["pictures", "ads", "pages"].flatMap((key) => asList(block[key]));
  // The names may still be on their way. Those of files outside the study never come, and are typed.
  if (depth !== 3 || paths.some((path) => OUTSIDE_STUDY.test(path))) return {};
  return { values: stimulusNames(paths, block.kind === "feed") };
}

function blockHints(setting, block, steps) {
  const [key, ...within] = steps;
  const { values } = setting.store;
  if (key === undefined) return { first: FIRST_OF_BLOCK, hidden: ["kind"] };
  if (key === "questions" && !within.length) return { adder: (add) => questionAdder(setting, add) };
  if (key === "questions") {
    return questionHints(setting, asList(block.questions)[within[0]] ?? {}, within.slice(1));
  }
  if (key === "versions") return versionHints(values, block, within.length);
  if (block.kind === "feed" && ["ads", "posts"].includes(key)) return { hasCarousels: true };
  if (key === "captions" && !within.length) {
    return { noun: "Ad or post", keys: ["ads", "posts"].flatMap((one) => stimulusNames(block[one], true)) };
  }
  if (key === "only" && !within.length) return { noun: "Factor", keys: Object.keys(values.conditions ?? {}) };
  if (key === "only") {
    return {
      ticks: within[0] === "reading" ? ["lab", "home", "coder"] : asList(values.conditions?.[within[0]]),
    };
  }
  if (key === "tests_after" || (key === "questions_after" && setting.schema.type === "string")) {
    const blocks = blocksOf(values);
    return { values: blocks.slice(blocks.indexOf(block) + 1).map(nameOf) };
  }
  const experiences = {
    ...Object.fromEntries(Object.keys(block.own ?? {}).map((name) => [name, name])),
    ...known.experiences,
  };
  if (["experiences", "old", "anchors"].includes(key) && within.length) return { values: experiences };
  return key === "own" && within[1] === "like" ? { values: known.experiences } : {};
}

export function hintsFor(setting) {
  const { values } = setting.store;
  const [table, key, ...within] = setting.place;
  if (table === "blocks" && key !== undefined) {
    return blockHints(setting, blocksOf(values)[key] ?? {}, within);
  }
  if (table === "conditions" && key === undefined) {
    return { noun: "Factor", keys: ["version"], blank: values.conditions ? ["", ""] : ["A", "B"] };
  }
  if (table === "exclusions" && key === "participants" && !within.length) return { noun: "Participant" };
  if (table !== "results" || within.length !== 1) return {};
  if (key === "primary") return { values: known.measures };
  const askedOnce = blocksOf(values)
    .filter((block) => block.kind === "questions")
    .flatMap((block) => tables(block.questions));
  return key === "segments" ? { suggested: askedOnce.map((question) => question.name) } : {};
}
