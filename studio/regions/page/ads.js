// Ads as records: which pages and outlines belong to each, and which changes would misplace answers.
// `marks` is {ads, markings}, two Maps. An ad's outline on a page is a region that has the ad's key as `ad`.

export const OUTLINE = "ad outline";
// Of the page. One that is moved half off it is still as large as regions.toml asks.
export const SMALLEST_OUTLINE = 0.025;

export const blankMarking = () => ({ ad: "", brand: "", headline: "", regions: [] });
export const isBlank = ({ ad, brand, headline, regions }) => !(ad || brand || headline || regions.length);

export function fromFile({ ads, stimuli }) {
  const withOutlines = ({ parts, regions, ...marking }) => {
    const outlines = parts.map(({ ad, points }) => ({
      name: OUTLINE,
      ad,
      shape: "rectangle",
      points,
      keyframes: [],
    }));
    return { ...marking, regions: [...outlines, ...regions] };
  };
  const markings = new Map(Object.entries(stimuli).map(([id, marking]) => [id, withOutlines(marking)]));
  return { ads: new Map(Object.entries(ads)), markings };
}

export function toFile({ ads, markings }) {
  const withParts = ({ regions, ...marking }) => ({
    ...marking,
    parts: regions.filter((region) => region.ad).map(({ ad, points }) => ({ ad, points })),
    regions: regions.filter((region) => !region.ad),
  });
  const stimuli = [...markings].map(([id, marking]) => [id, withParts(marking)]);
  return { ads: Object.fromEntries(ads), stimuli: Object.fromEntries(stimuli) };
}

export const keysOn = (marking) =>
  [marking.ad, ...marking.regions.map((region) => region.ad)].filter(Boolean);

export const keysInUse = (marks) => new Set([...marks.markings.values()].flatMap(keysOn));

// Two ads with one name would be one in the results, and so would an ad and a page.
export function takenNames(marks, stimuli, key) {
  const ads = [...keysInUse(marks)]
    .filter((other) => other !== key)
    .map((other) => marks.ads.get(other).name);
  const pages = stimuli.filter(({ id }) => marks.markings.get(id)?.ad !== key).map(({ id }) => id);
  return new Set([...ads, ...pages]);
}

export function freeName(wanted, taken) {
  let name = wanted;
  for (let number = 2; taken.has(name); number += 1) name = `${wanted} ${number}`;
  return name;
}

// Adds a record that has no name yet, and returns its key. That is random, since two windows that
// counted would give one key to two ads.
export function addAd(marks, wantedKey = "") {
  const key = wantedKey || `ad-${crypto.randomUUID().slice(0, 8)}`;
  if (!marks.ads.has(key)) marks.ads.set(key, { name: "", brand: "", headline: "" });
  return key;
}

// The key of the ad that is at a place now, or "".
export function keyAt(marks, { on, part }) {
  const marking = marks.markings.get(on) ?? blankMarking();
  if (!part) return marking.ad;
  return marking.regions.some((region) => region.ad === part) ? part : "";
}

// Why these marks do not fit the ads that participants were given.
export function misfits(marks, issues) {
  const found = new Set();
  for (const ads of issues) {
    const firstPages = new Map();
    for (const [first, ...others] of ads) {
      const key = keyAt(marks, first);
      const apart = others.find((place) => ![key, ""].includes(keyAt(marks, place)));
      if (!key) {
        found.add(
          `Participants were given this ad on ${first.on}, and their answers would be lost. Leave it marked; you can rename it.`,
        );
      } else if (apart) {
        found.add(
          `Participants were given ${first.on} and ${apart.on} as one ad. Keep them together, or unmark ${apart.on}.`,
        );
      } else if (firstPages.has(key)) {
        found.add(
          `Participants were given the ads on ${firstPages.get(key)} and ${first.on} as two, and answered for each. Keep them apart.`,
        );
      }
      firstPages.set(key, first.on);
    }
  }
  return found;
}
