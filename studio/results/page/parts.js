// Pieces that several views are made of.

import { withQuery } from "../common/api.js";
import { bulleted, button, el } from "../common/dom.js";
import { clamp } from "../common/numbers.js";

// Okabe and Ito's palette, as in the report.
const PALETTE = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"];
export const EVERYONE_COLOUR = "#8fa3b5";
// The longest bar leaves this much of its scale free.
const HEADROOM = 1.15;

/** Buttons of which one is pressed. `options` are pairs of a value and its text. */
export function choices(label, options, chosen, choose) {
  const buttons = options.map(([value, text]) =>
    button(text, () => choose(value), {
      "aria-pressed": String(value === chosen),
      "data-key": `${label} ${value}`,
    }),
  );
  return el("div", { class: "choices", role: "group", "aria-label": label }, buttons);
}

/**
 * A control keeps its `data-key` when it is drawn again.
 * @returns {HTMLElement}
 */
export function controlWithKey(key) {
  return document.querySelector(`[data-key="${CSS.escape(key)}"]`);
}

export function card(title, ...children) {
  return el("section", { class: "card stack" }, title && el("h2", {}, title), children);
}

export function sentences(title, texts) {
  return texts.length > 0 && card(title, bulleted(texts, { class: "sentences" }));
}

/** Bars with their intervals, which the server has laid out in percent of the axis. */
export function barChart(chart, { withPeople = false } = {}) {
  const span = (name, [left, width], title = null) =>
    el("i", { class: name, title, style: `left: ${left}%; width: ${width}%` });
  const rows = chart.bars.map(({ bar, filled, interval, skipped }) => [
    skipped > 0 && el("small", { class: "skipped" }, `${skipped} more lie between`),
    el("span", { class: "name" }, bar.label, withPeople && peopleNote(bar.estimate.people)),
    el(
      "span",
      { class: "track" },
      span(bar.is_leader ? "filled leader" : "filled", filled),
      interval && span("whisker", interval, bar.estimate.interval),
    ),
    el("b", {}, bar.estimate.text),
  ]);
  const ticks = chart.ticks.map(([left, text]) => el("small", { style: `left: ${left}%` }, text));
  return el("div", { class: "chart" }, rows, el("div", { class: "axis" }, ticks));
}

export function pictureAddress(page, view, kind, more = {}) {
  return withQuery("picture", {
    state: page.shown.state,
    simulated: page.simulated,
    number: view.number,
    kind,
    ...more,
  });
}

/** A picture that opens at full size in a tab of its own. */
export function picture(page, view, kind, caption, level = "") {
  const group = level ? { by: page.choice.by, level } : {};
  const image = el("img", {
    loading: "lazy",
    src: pictureAddress(page, view, kind, group),
    alt: `${kind.replace("-", " ")} ${view.caption}`,
  });
  const link = el(
    "a",
    {
      href: pictureAddress(page, view, kind, { ...group, full_size: true }),
      target: "_blank",
      title: "Open at full size",
    },
    image,
  );
  image.onerror = () =>
    link.replaceWith(el("div", { class: "missing soft" }, "This picture cannot be drawn."));
  return el("figure", { class: "picture" }, link, el("figcaption", {}, caption));
}

export function peopleNote(count, note = "") {
  return el("small", {}, ` n ${count}${note && `, ${note}`}`);
}

/** The scale on which several estimates can be compared: from zero, or over all of a share. */
export function scaleOf(row, estimates) {
  const means = estimates.filter(Boolean).map((one) => one.mean);
  const [start, end] =
    row.kind === "share" ? [0, 1] : [HEADROOM * Math.min(0, ...means), HEADROOM * Math.max(0, ...means)];
  return (value) => clamp((100 * (value - start)) / (end - start || 1), 0, 100);
}

/** A mean with its interval, in figures and as a thin bar. `usual` is the number of people that goes unsaid. */
export function estimateCell(estimate, scale, colour, usual = null) {
  if (!estimate) return el("td");
  const [from, to] = [scale(0), scale(estimate.mean)].toSorted((a, b) => a - b);
  const bar = el("i", { style: `left: ${from}%; width: ${to - from}%; background: ${colour}` });
  const people = usual != null && estimate.people !== usual && peopleNote(estimate.people);
  const figures = [el("b", {}, estimate.text), " ", el("small", {}, estimate.interval), people];
  return el(
    "td",
    { class: "estimate", title: `n ${estimate.people}` },
    figures,
    el("span", { class: "meter" }, bar),
  );
}

export function colourOf(number) {
  return PALETTE[number % PALETTE.length];
}

export function swatch(colour) {
  return el("i", { class: "swatch", style: `background: ${colour}` });
}
