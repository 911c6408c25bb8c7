// What stands around every view: the list at the side, the title, and the choice of groups.

import { ask, guarded, notify } from "../common/dialogs.js";
import { button, byId, counted, el, field, fill, select } from "../common/dom.js";
import { choices } from "./parts.js";

const TITLES = {
  summary: "Summary",
  ads: "All ads",
  comparisons: "Comparisons",
  people: "People",
  recall: "Recall codes",
  save: "Save and share",
};
const SPLIT = ["ads", "ad", "comparisons", "people"];

export function drawSide(page) {
  function item(text, name, ad = "") {
    const isHere = page.choice.name === name && (name !== "ad" || page.choice.ad === ad);
    const properties = {
      class: "item",
      title: text,
      "aria-current": isHere ? "page" : null,
      "data-key": `side ${name} ${ad}`,
    };
    return button(el("span", { class: "clipped" }, text), () => page.go({ name, ad, only: "" }), properties);
  }
  const sides = choices(
    "Whose data",
    [
      [false, "Real"],
      [true, "Rehearsal"],
    ],
    page.simulated,
    page.showSide,
  );
  if (!page.shown?.content) return fill(byId("side"), sides);
  const { ads, has_recall } = page.shown;
  const names = ["summary", "comparisons", "people", ...(has_recall ? ["recall"] : []), "save"];
  const ofAds = ads.length > 0 && [
    el("h2", {}, "Scorecards"),
    item(TITLES.ads, "ads"),
    ads.map(([ad, label]) => item(label, "ad", ad)),
  ];
  fill(
    byId("side"),
    sides,
    names.map((name) => item(TITLES[name], name)),
    ofAds,
  );
}

export function drawHeading(page) {
  if (!page.shown?.content) return fill(byId("heading"));
  const { name } = page.choice;
  const { content, people } = page.shown;
  const subtitle =
    content.subtitle ?? counted(people, page.simulated ? "simulated participant" : "participant");
  const title = el(
    "div",
    { class: "title" },
    el("h1", {}, TITLES[name] ?? content.label),
    el("p", { class: "soft" }, subtitle),
  );
  fill(byId("heading"), title, SPLIT.includes(name) && filters(page));
}

function filters(page) {
  const { groupings, further_groupings } = page.shown;
  if (!groupings.length && !further_groupings.length) return null;
  const { by, level } = page.choice;
  const options = [["", "No split"], ...groupings.map((one) => [one.by, one.title])];
  const split = select(options, by, {
    onchange: () => page.go({ by: split.value, level: "", only: "" }),
    "data-key": "by",
  });
  const levels = groupings
    .find((one) => one.by === by)
    ?.people.map(([name, count]) => [name, `${name} (${count})`]);
  const group =
    levels &&
    select([["", "All groups"], ...levels], level, {
      onchange: () => page.go({ level: group.value }),
      "data-key": "level",
    });
  const canEdit = further_groupings.length > 0 || groupings.some((one) => !one.is_condition);
  const edit =
    canEdit &&
    button(
      "Segments…",
      guarded(() => editSegments(page)),
      { "data-key": "segments" },
    );
  return el("div", { class: "filters" }, field("Split by", split), group && field("Group", group), edit);
}

async function editSegments(page) {
  const present = page.shown.groupings.filter((one) => !one.is_condition);
  const boxes = [...present, ...page.shown.further_groupings].map((one) => ({
    one,
    box: el("input", { type: "checkbox", checked: present.includes(one) }),
  }));
  const rows = boxes.map(({ one, box }) => {
    const groups = one.people.map(([level, count]) => `${level} (${count})`).join(", ");
    return el("label", { class: "check" }, box, el("span", {}, one.title, el("br"), el("small", {}, groups)));
  });
  async function submit() {
    const changed = boxes.filter(({ one, box }) => box.checked !== present.includes(one));
    for (const { one, box } of changed) {
      await page.act(
        "segment",
        { name: one.by, wanted: box.checked },
        box.checked ? { by: one.by, level: "" } : {},
      );
    }
    if (changed.length) notify("The study's segments were saved.");
  }
  const help =
    "Every result is split by the segments that you tick, in the report and the slides too. Each adds exploratory tests, so choose few.";
  await ask({ title: "Segments", body: [el("p", { class: "soft" }, help), rows], yes: "Save", submit });
}
