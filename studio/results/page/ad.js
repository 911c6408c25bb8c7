// One ad: where people looked, its timelines, and its scorecard.

import { get } from "../common/api.js";
import { button, callout, el, fill } from "../common/dom.js";
import {
  card,
  choices,
  colourOf,
  estimateCell,
  EVERYONE_COLOUR,
  peopleNote,
  picture,
  scaleOf,
  swatch,
} from "./parts.js";
import { timeline } from "./timeline.js";

const MAPS = {
  "heat-map": ["Heat map", "From purple for little time to yellow for most. Each map has its own scale."],
  "opacity-map": ["Opacity map", "Clear where people looked, and dark where nobody did."],
  "scan-path": ["Scan path", "The fixations, in order, of the person who made the median number of them."],
};
let mapKind = "heat-map";

export function adView(page, content) {
  return [
    content.views.length > 0 && maps(page, content),
    content.has_timeline && timelines(page),
    scorecard(page, content),
  ];
}

function maps(page, { views, stimuli }) {
  const section = el("section", { class: "card stack" });
  const hasMaps = views.some((view) => view.maps.length);
  const links = [
    stimuli.length > 0 &&
      el("a", { class: "button", href: page.link("replay", { stimulus: stimuli[0].id }) }, "Replay"),
    views.some((view) => view.regions.length) &&
      el("a", { class: "button", href: "../regions/" }, "Edit regions"),
  ];
  const wholePages = views.filter((view) => !view.is_on_card && view.maps.length);

  function choose(kind) {
    mapKind = kind;
    draw();
    section.querySelector("[aria-pressed=true]").focus();
  }

  function draw() {
    const titles = Object.entries(MAPS).map(([kind, [title]]) => [kind, title]);
    const kinds = hasMaps && choices("Map", titles, mapKind, choose);
    const heading = el("h2", { class: "grow" }, hasMaps ? "Where people looked" : "What was shown");
    const top = el("div", { class: "row" }, heading, kinds, links);
    const onCard = views.filter((view) => view.is_on_card);
    const note = hasMaps && el("small", {}, MAPS[mapKind][1]);
    const summary = el("summary", {}, "Each whole page");
    const more = wholePages.length > 0 && el("details", {}, summary, strips(page, wholePages));
    fill(section, top, strips(page, onCard), note, more);
  }

  draw();
  return section;
}

function strips(page, views) {
  const each = views.map((view) => strip(page, view));
  return el("div", { class: "views" }, each);
}

function strip(page, view) {
  const legend = view.regions.map(([name, colour]) => el("small", { class: "key" }, swatch(colour), name));
  const own = view.maps.map(([level, people]) => {
    const whose =
      mapKind === "scan-path" ? el("small", {}, ` one of ${people}`) : peopleNote(people, view.gaze_note);
    return picture(page, view, mapKind, [level || "Everyone", whose], level);
  });
  const pictures = el(
    "div",
    { class: "pictures" },
    view.is_on_card && picture(page, view, "regions", legend),
    own,
  );
  return el("div", { class: "view" }, view.caption && el("h3", {}, view.caption), pictures);
}

function timelines(page) {
  const box = el(
    "div",
    { class: "stack" },
    el("p", { class: "soft", role: "status" }, "Working out the timelines…"),
  );
  const { ad, by, level } = page.choice;
  function draw(videos) {
    const each = videos.map((video) => timeline(video, videos.length > 1, Boolean(by)));
    fill(box, each);
  }
  const query = { state: page.shown.state, simulated: page.simulated, ad, by, level };
  get("timelines", query).then(draw, (error) => fill(box, callout("problem", error.message)));
  return card("Second by second", box);
}

function scorecard(page, content) {
  const chosen = page.choice.level;
  const columns = content.levels
    .map(([level, people], at) => ({ level, people, at }))
    .filter(({ level }) => !chosen || level === chosen);
  const heads = columns.map(({ level, people, at }) =>
    el("th", { scope: "col" }, swatch(colourOf(at)), level, peopleNote(people)),
  );
  const head = el(
    "tr",
    {},
    el("td"),
    heads,
    el("th", { scope: "col" }, "Everyone", peopleNote(content.people)),
    el("th", { scope: "col" }, "Among the ads"),
  );

  function line(row) {
    const scale = scaleOf(row, [row.overall, ...row.by_level]);
    const differs =
      row.differs &&
      el(
        "span",
        { class: row.is_primary ? "tag ok" : "tag info" },
        row.is_primary ? "differs" : "differs, exploratory",
      );
    const caveat = row.caveat && el("div", {}, el("small", {}, row.caveat));
    const name = el("th", { scope: "row" }, row.title, " ", el("small", {}, row.note), " ", differs);
    const cells = columns.map(({ people, at }) =>
      withAnswers(
        estimateCell(row.by_level[at], scale, colourOf(at), people),
        row,
        (one) => one.by_level[at],
      ),
    );
    const overall = withAnswers(
      estimateCell(row.overall, scale, EVERYONE_COLOUR, content.people),
      row,
      (one) => one.overall,
    );
    return el("tr", {}, name, cells, overall, el("td", { class: "soft" }, row.place, caveat));
  }

  const groups = [...new Set(content.rows.map((row) => row.group))].map((group) => {
    const title = el(
      "tr",
      { class: "group" },
      el("th", { scope: "rowgroup", colSpan: columns.length + 3 }, group),
    );
    return el("tbody", {}, title, content.rows.filter((row) => row.group === group).map(line));
  });
  const compare = button("Its comparisons", () => page.go({ name: "comparisons", only: "" }));
  const table = el(
    "div",
    { class: "scrolls" },
    el("table", { class: "scores" }, el("thead", {}, head), groups),
  );
  const note =
    "Means with 95% intervals. Under a rating are the shares who gave each answer, from least to most.";
  return card(
    null,
    el("div", { class: "row spread" }, el("h2", {}, "Scorecard"), compare),
    table,
    el("small", {}, note),
  );
}

/** A scale's cell shows how its answers were spread, in place of the mean's bar. */
function withAnswers(cell, row, estimateOf) {
  const parts = row.options.map((option, at) => {
    const share = estimateOf(option);
    const strength = 12 + (88 * at) / (row.options.length - 1);
    return (
      share?.mean > 0 &&
      el("i", {
        title: `${option.title}: ${share.text}`,
        style: `flex: ${share.mean}; --strength: ${strength}%`,
      })
    );
  });
  const words = parts
    .filter(Boolean)
    .map((part) => part.title)
    .join(", ");
  if (words) {
    cell
      .querySelector(".meter")
      ?.replaceWith(el("span", { class: "answers", role: "img", "aria-label": words }, parts));
  }
  return cell;
}
