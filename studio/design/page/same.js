// "The same": what people had earlier, to be pooled with today's by a choice.

import { post } from "../common/api.js";
import { problemCallout } from "../common/dialogs.js";
import { button, callout, el, field, fill, select } from "../common/dom.js";
import { tablePart } from "../common/forms/parts.js";
import { live } from "../common/forms/plain.js";
import { isSame } from "../common/forms/store.js";

// A name that is being typed is looked up once the typing rests.
const SETTLE_MS = 300;

function offer(same, { kind, name, words, choices, successor }) {
  const blank = Object.hasOwn(choices, successor) ? [] : [["", "Choose…"]];
  const today = select([...blank, ...Object.entries(choices)], successor, { required: true });
  function pool() {
    const pairs = same.child(kind);
    if (today.reportValidity()) pairs.setAndRedraw({ ...pairs.container, [name]: today.value });
  }
  return el(
    "div",
    { class: "card stack", role: "group", "aria-label": name },
    el("div", {}, el("b", {}, words), " ", el("span", { class: "tag" }, name)),
    field("Is the same as today's", today),
    el("div", { class: "row" }, button("Pool them", pool, { class: "primary" })),
  );
}

export function samePage(same) {
  const offers = el("div", { class: "stack" }, el("progress", { "aria-label": "Looking at the sessions" }));
  let timer;
  async function lookUp(values) {
    let content;
    try {
      const { earlier, warnings } = await post("poolable", { values });
      content = [
        warnings.map((text) => callout("warning", text)),
        earlier.map((one) => offer(same, one)),
        !earlier.length && el("p", { class: "soft" }, "Nothing that people had earlier is left to pool."),
      ];
    } catch (error) {
      // A mistake in the form is already named at its field.
      content = !same.store.problems.length && problemCallout(error);
    }
    if (isSame(values, same.store.values)) fill(offers, content);
  }
  function lookUpLater(values) {
    clearTimeout(timer);
    timer = setTimeout(lookUp, SETTLE_MS, values);
  }
  live(offers, () => same.store.values, lookUpLater);
  const [heading, form] = tablePart(same);
  return [heading, offers, form];
}
