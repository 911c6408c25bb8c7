// Every screen of one person's session, and a block in the real window.

import { post } from "../common/api.js";
import { guarded } from "../common/dialogs.js";
import { button, callout, el, fill, select } from "../common/dom.js";
import { place, rememberPlace } from "../common/drafts.js";
import { followJob } from "../common/jobs.js";
import { clamp } from "../common/numbers.js";
import { drawItem } from "../common/screen.js";

const MOST_PEOPLE = 100;

function screenList(screens) {
  const list = el("select", { size: 10, "aria-label": "Screens" });
  screens.forEach(({ block, title, items }, at) => {
    const words = items.find((item) => item.text)?.text;
    const name = items.some((item) => "picture" in item) ? title.split(": ").at(-1) : "Fixation mark";
    const option = el("option", { value: at, title: words ?? title }, words ?? name);
    if (at === 0 || block !== screens[at - 1].block) list.append(el("optgroup", { label: block || title }));
    list.lastChild.append(option);
  });
  return list;
}

function viewer({ screens, size_px: [width, height], appearance }, person, values, startBlock) {
  const canvas = el("canvas", { width, height, role: "img" });
  const list = screenList(screens);
  const count = el("span", { class: "soft grow" });
  const progress = el("div");
  let pictures = new Map();
  const current = () => screens[list.selectedIndex];

  function draw() {
    const pen = canvas.getContext("2d");
    pen.fillStyle = appearance.background;
    pen.fillRect(0, 0, width, height);
    for (const item of current().items) drawItem(pen, item, appearance, (id) => pictures.get(id));
  }
  function show(at) {
    list.selectedIndex = clamp(at, 0, screens.length - 1);
    const ids = current()
      .items.filter((item) => "picture" in item)
      .map((item) => item.picture);
    pictures = new Map(
      ids.map((id) => [id, pictures.get(id) ?? el("img", { src: `picture?id=${id}`, onload: draw })]),
    );
    count.textContent = `${list.selectedIndex + 1} of ${screens.length}`;
    canvas.setAttribute(
      "aria-label",
      current()
        .items.map((item) => item.text)
        .filter(Boolean)
        .join(". ") || current().title,
    );
    tryIt.disabled = !current().block;
    rememberPlace({ screen: list.selectedIndex });
    draw();
  }
  async function tryBlock() {
    await followJob(await post("try", { values, block: current().block, ...person }), progress);
  }
  const about = "Opens the participants' window. Nothing is recorded, and Esc ends it.";
  const tryIt = button("Try this block on the screen", guarded(tryBlock), { class: "primary", title: about });
  list.onchange = () => show(list.selectedIndex);
  const step = (words, by) => button(words, () => show(list.selectedIndex + by));
  show(startBlock ? screens.findIndex((one) => one.block === startBlock) : Number(place("screen")));
  const controls = el("div", { class: "row" }, step("← Back", -1), step("Next →", 1), count, tryIt);
  return el("div", { class: "preview" }, el("div", { class: "stack" }, canvas, controls, progress), list);
}

export function previewPage(store, startBlock) {
  const body = el("div");
  const choices = el("div", { class: "row" });
  const person = { person: Number(place("person")), condition: place("condition") };

  function change(changes) {
    Object.assign(person, changes);
    return load();
  }
  async function load(block = "") {
    rememberPlace(person);
    fill(body, el("progress", { "aria-label": "Going through the session" }));
    try {
      const preview = await post("screens", { values: store.values, ...person });
      const condition = select([["", "Any condition"], ...preview.conditions], person.condition, {
        "aria-label": "Condition",
      });
      condition.onchange = () => change({ condition: condition.value });
      const another = button(
        "Another person",
        guarded(() => change({ person: (person.person + 1) % MOST_PEOPLE })),
      );
      fill(choices, preview.conditions.length > 1 && condition, another);
      fill(body, viewer(preview, person, store.values, block));
    } catch (error) {
      fill(body, callout("problem", error.message));
      rememberPlace({ person: null, condition: null });
    }
  }
  load(startBlock);
  return [el("div", { class: "row spread" }, el("h1", {}, "Preview"), choices), body];
}
