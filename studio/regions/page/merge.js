// Joins two sets of changes to the same marks: this window's and another's, or an undo and what came after it.

import { blankMarking, isBlank, keysInUse, keysOn } from "./ads.js";

export function isSame(one, other) {
  if (one === other) return true;
  if (!one || !other || typeof one !== "object" || typeof other !== "object") return false;
  const keys = Object.keys(one);
  return keys.length === Object.keys(other).length && keys.every((key) => isSame(one[key], other[key]));
}

export const without = (regions, others) =>
  regions.filter((region) => !others.some((other) => isSame(region, other)));

// The names of the markings or ads that differ between two Maps.
export const differing = (one, other) =>
  [...new Set([...one.keys(), ...other.keys()])].filter((key) => !isSame(one.get(key), other.get(key)));

// Each text is that of whoever changed it. Where both did, it is mine.
function mergeTexts(fields, base, mine, theirs) {
  const changed = fields.filter((field) => mine[field] !== base[field]);
  const merged = { ...theirs, ...Object.fromEntries(changed.map((field) => [field, mine[field]])) };
  return { merged, clash: changed.some((field) => ![base[field], mine[field]].includes(theirs[field])) };
}

// What either drew is kept. A region that both changed is kept twice.
function mergeRegions(base, mine, theirs) {
  if (isSame(base, theirs)) return { merged: mine, clash: false };
  const removed = without(base, mine);
  const added = without(without(mine, base), theirs);
  const theirAdded = without(without(theirs, base), mine);
  const isDoubled = added.some(({ name }) => theirAdded.some((other) => other.name === name));
  const clash = isDoubled || (without(removed, theirs).length > 0 && added.length + theirAdded.length > 0);
  return { merged: [...without(theirs, removed), ...added], clash };
}

// `theirs` with the changes that lead from `base` to `mine`, and the stimuli on which the two disagree.
export function merge(base, mine, theirs) {
  const marks = { ads: new Map(theirs.ads), markings: new Map(theirs.markings) };
  const clashes = new Set();
  for (const id of differing(base.markings, mine.markings)) {
    const [was, my, their] = [base, mine, theirs].map((one) => one.markings.get(id) ?? blankMarking());
    const texts = mergeTexts(["ad", "brand", "headline"], was, my, their);
    const regions = mergeRegions(was.regions, my.regions, their.regions);
    marks.markings.set(id, { ...texts.merged, regions: regions.merged });
    if (isBlank(marks.markings.get(id))) marks.markings.delete(id);
    if (texts.clash || regions.clash) clashes.add(id);
  }
  const inUse = keysInUse(marks);
  for (const key of differing(base.ads, mine.ads)) {
    const [was, my, their] = [base, mine, theirs].map((one) => one.ads.get(key));
    if (!my) {
      if (!inUse.has(key)) marks.ads.delete(key);
      continue;
    }
    const { merged, clash } = mergeTexts(["name", "brand", "headline"], was ?? {}, my, their ?? my);
    marks.ads.set(key, merged);
    const place = [...marks.markings].find(([, marking]) => keysOn(marking).includes(key));
    if (place && (clash || (was && !their))) clashes.add(place[0]);
  }
  for (const key of inUse) {
    if (!marks.ads.has(key)) marks.ads.set(key, mine.ads.get(key) ?? { name: key, brand: "", headline: "" });
  }
  return { marks, clashes: [...clashes] };
}
