// Each person's quality at a glance. The figures are those of the Results page, which analyses whoever is new.

import { get, post } from "../common/api.js";
import { el, fill } from "../common/dom.js";
import { followJob } from "../common/jobs.js";

function glance({ figures, left_out }, columns) {
  const tags = columns.map(({ title, limit }, at) => {
    if (figures[at] === null || limit === null) return null;
    return `${title}: ${figures[at].toFixed(2)}`;
  });
  if (!left_out.length && figures.every((figure) => figure === null)) return [];
  const isExcluded = left_out.some((one) => one.is_whole);
  const verdict = isExcluded ? ["problem", "Left out"] : left_out.length ? ["warning", "Partly left out"] : ["ok", "Good"];
  return [el("span", { class: `tag ${verdict[0]}`, title: tags.filter(Boolean).join("\n") }, verdict[1]), el("small", {}, left_out[0]?.reason ?? tags.find(Boolean))];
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
      if (cells.has(person.participant)) fill(cells.get(person.participant), glance(person, reply.content.columns));
    }
  } catch (error) {
    for (const cell of cells.values()) fill(cell, error.name !== "AbortError" && el("small", { title: error.message }, "Not known"));
  }
}
