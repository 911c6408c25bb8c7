// Who would get what, and how long it takes.

import { post } from "../common/api.js";
import { callout, el, fill, table } from "../common/dom.js";

const PEOPLE = 12;

function duration(seconds) {
  return seconds < 90 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

function lengthCard(sessions) {
  const longest = sessions.reduce((one, other) => (other.length_s > one.length_s ? other : one));
  const lengths = new Set([Math.min(...sessions.map((one) => one.length_s)), longest.length_s].map(duration));
  const inBlocks = Object.values(longest.block_s).reduce((sum, seconds) => sum + seconds, 0);
  const parts = [
    ["Consent and calibration", longest.length_s - inBlocks],
    ...Object.entries(longest.block_s),
  ];
  const bars = parts.map(([name, seconds]) =>
    el("span", { class: "clipped", style: `flex: ${seconds}`, title: `${name}: ${duration(seconds)}` }, name),
  );
  const words = parts.map(([name, seconds]) => `${name}: ${duration(seconds)}`).join(" · ");
  return el(
    "div",
    { class: "card stack" },
    el("h2", {}, `A session takes about ${[...lengths].join(" to ")}`),
    el("div", { class: "timeline" }, bars),
    el("small", {}, words),
  );
}

function peopleCard(sessions) {
  const blocks = [...new Set(sessions.flatMap((one) => Object.keys(one.blocks)))];
  const hasConditions = sessions.some((one) => one.condition);
  function shown(names) {
    if (names === undefined) return el("span", { class: "soft" }, "left out");
    return names.join(", ") || "✓";
  }
  const rows = sessions.map((one, at) => [
    String(at + 1),
    ...(hasConditions ? [el("span", { class: "tag info" }, one.condition)] : []),
    ...blocks.map((block) => shown(one.blocks[block])),
    duration(one.length_s),
  ]);
  const note =
    "Groups and orders stay balanced like this. Which person gets which is drawn by lot when they come.";
  const headings = ["Person", ...(hasConditions ? ["Condition"] : []), ...blocks, "Time"];
  return el(
    "div",
    { class: "card stack examples" },
    el("h2", {}, `The first ${PEOPLE} people`),
    el("p", { class: "soft" }, note),
    table(headings, rows),
  );
}

export function examplesPage(store) {
  const body = el("div", { class: "stack" }, el("progress", { "aria-label": "Planning the sessions" }));
  post("examples", { values: store.values, people: PEOPLE }).then(
    (sessions) => fill(body, lengthCard(sessions), peopleCard(sessions)),
    (error) => fill(body, callout("problem", error.message)),
  );
  return [el("h1", {}, "Who gets what"), body];
}
