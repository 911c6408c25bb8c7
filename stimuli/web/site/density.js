// Fills a page with ads until they make up a given share of its content.

import { $, all, box } from "./dom.js";
import { intersperse, leftRail, overflows, slot } from "./slots.js";

// A single column is measured by height, and several by area.
function density(phone) {
  const extent = ({ width, height }) => (phone ? height : width * height);
  return all("#content .ad").reduce((sum, one) => sum + extent(box(one)), 0) / extent(box($("#content")));
}

export function spread(spec) {
  const { experience, phone, sizes } = spec;
  const target = experience.density;
  const inline = [];
  const arrange = () => (experience.chunked ? all("#column p")[2].before(...inline) : intersperse(inline));

  // Keeps a new ad only if it has room and brings the density nearer to the goal.
  function add(size, goal, rail) {
    const miss = Math.abs(density(phone) - goal);
    const element = slot(spec, size);
    if (rail) rail.append(element);
    else inline.push(element);
    arrange();
    if (Math.abs(density(phone) - goal) < miss && !(rail && overflows(rail))) return true;
    element.remove();
    if (!rail) inline.pop();
    arrange();
    return false;
  }

  // Each size but the smallest stops short by half an ad, and leaves the rest to the smaller ones.
  function fill(ladder, place) {
    for (const size of ladder) {
      const content = box($("#content"));
      const share = phone ? size[1] / content.height : (size[0] * size[1]) / (content.width * content.height);
      const goal = size === ladder.at(-1) ? target : target - (share * (phone ? 1 - target : 1)) / 2;
      while (density(phone) < goal && add(size, goal, place()));
    }
  }

  if (phone) return fill(sizes, () => null);
  const [wide, ...narrow] = sizes;
  const rails = target > 0.4 ? [leftRail(), $("#right")] : [$("#right")];
  const used = (rail) => [...rail.children].reduce((sum, child) => sum + child.offsetHeight, 0);
  const emptiest = () => rails.reduce((best, rail) => (used(rail) < used(best) ? rail : best));
  rails.forEach((rail) => rail.classList.add("spread"));
  while (add(wide, 0.4 * target));
  // An ad in the text lengthens the rails, so they can take more.
  do fill(narrow, emptiest);
  while (density(phone) < target - 0.01 && add(wide, 1));
}
