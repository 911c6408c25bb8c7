// Each person's quality at a glance. The figures are those of the Results page, which analyses whoever is new.

import { get, isCancelled, post } from "../common/api.js";
import { el, fill } from "../common/dom.js";
import { followJob } from "../common/jobs.js";

function verdictOn(leftOut) {
  if (leftOut.some((one) => one.is_whole)) return ["problem", "Left out"];
  return leftOut.length ? ["warning", "Partly left out"] : ["ok", "Good"];
}

function glance({ figures, left_out }, columns) {
  if (!left_out.length && figures.every((figure) => figure === null)) return [];
  const limited = columns.flatMap(({ title, limit }, at) => {
    if (figures[at] === null || limit === null) return [];
    return `${title}: ${figures[at].toFixed(2)}`;
  });
  const [tone, verdict] = verdictOn(left_out);
  const tag = el("span", { class: `tag ${tone}`, title: limited.join("\n") }, verdict);
  return [tag, el("small", {}, left_out[0]?.reason ?? limited[0])];
}

/** `cells` has an element for each participant. They stay empty where there is no figure. */
export async function fillQuality(cells, simulated) {
  const view = () => get("../results/view", { name: "people", simulated });
  try {
    let reply = await view();
    if (!reply.content && reply.stage !== "empty" && !reply.is_recording) {
      for (const cell of cells.values()) fill(cell, el("small", {}, "Analysing…"));
      await followJob(await post("../results/analyze", { simulated }), el("div"));
      reply = await view();
    }
    for (const cell of cells.values()) fill(cell);
    for (const person of reply.content?.people ?? []) {
      if (cells.has(person.participant)) {
        fill(cells.get(person.participant), glance(person, reply.content.columns));
      }
    }
  } catch (error) {
    for (const cell of cells.values()) {
      fill(cell, !isCancelled(error) && el("small", { title: error.message }, "Not known"));
    }
  }
}
