// Fills a page with ads until they make up a given share of its content.

import { $, all, box } from "./dom.js";
import { intersperse, leftRail, overflows, slot } from "./slots.js";

// From this density on, a desktop page has a second rail of ads.
const TWO_RAILS_DENSITY = 0.4;
// On the desktop, wide ads in the text first make up this share of the target.
const WIDE_SHARE = 0.4;
const CLOSE_ENOUGH = 0.01;

// The share of the content that a size takes. A single column is measured by height, and several by area.
function shareOf([width, height], phone) {
  const content = box($("#content"));
  return phone ? height / content.height : (width * height) / (content.width * content.height);
}

function density(phone) {
  const extent = ({ width, height }) => (phone ? height : width * height);
  const ofAds = all("#content .ad").reduce((sum, ad) => sum + extent(box(ad)), 0);
  return ofAds / extent(box($("#content")));
}

export function spread(spec) {
  const { experience, phone, sizes } = spec;
  const target = experience.density;
  const inline = [];

  function arrange() {
    if (experience.chunked) all("#column p")[2].before(...inline);
    else intersperse(inline);
  }

  // Keeps a new ad only if it has room and brings the density nearer to the goal.
  function add(size, goal, rail) {
    const miss = Math.abs(density(phone) - goal);
    const element = slot(spec, size);
    if (rail) rail.append(element);
    else inline.push(element);
    arrange();
    const isNearer = Math.abs(density(phone) - goal) < miss;
    const hasRoom = !rail || !overflows(rail);
    if (isNearer && hasRoom) return true;
    element.remove();
    if (!rail) inline.pop();
    arrange();
    return false;
  }

  // Each size but the smallest stops short by half an ad, and leaves the rest to the smaller ones.
  function fill(largestFirst, chooseRail) {
    for (const size of largestFirst) {
      // On a phone an ad also lengthens the content, so it adds less than its share.
      const gain = shareOf(size, phone) * (phone ? 1 - target : 1);
      const goal = size === largestFirst.at(-1) ? target : target - gain / 2;
      while (density(phone) < goal) {
        if (!add(size, goal, chooseRail())) break;
      }
    }
  }

  if (phone) return fill(sizes, () => null);
  const [wide, ...narrow] = sizes;
  const rails = target > TWO_RAILS_DENSITY ? [leftRail(), $("#right")] : [$("#right")];
  const used = (rail) => [...rail.children].reduce((sum, child) => sum + child.offsetHeight, 0);
  const emptiest = () => rails.reduce((best, rail) => (used(rail) < used(best) ? rail : best));
  for (const rail of rails) rail.classList.add("spread");

  let wasAdded = true;
  while (wasAdded) wasAdded = add(wide, WIDE_SHARE * target);
  fill(narrow, emptiest);
  // An ad in the text lengthens the rails, so they can take more.
  while (density(phone) < target - CLOSE_ENOUGH) {
    if (!add(wide, 1)) break;
    fill(narrow, emptiest);
  }
}
