// Words for the kinds of block and the types of question.

export const BLOCKS = {
  stills: ["Pictures", "Posters, packs or print ads, for a set time or at the participant's pace."],
  video: ["Videos", "Video ads on the whole screen, once or twice."],
  questions: ["Questions", "Screening, a profile, recall or opinions, asked once."],
  feed: ["Social feed", "Ads among posts that people scroll through, or among short videos."],
  player: ["Video player", "Ads before or within a programme, skippable or not."],
  page: ["Saved page", "Ads placed in a web page of your own."],
  magazine: ["Magazine", "Pages to leaf through, and then a test of recognition."],
  web: ["Web ad formats", "Articles with pop-ups, banners and other formats, which people rank."],
  pairs: ["Paired comparisons", "Two at a time: which is better?"],
  ratings: ["Ratings", "Each picture or name on one scale."],
  detection: ["Detection", "How brief or small a logo can be, and still be seen."],
  baseline: ["Rest", "A quiet period, as a baseline for the heart."],
};

export const QUESTIONS = {
  choice: "One of a list",
  several: "Several of a list",
  scale: "Scale",
  slider: "Slider",
  number: "Number",
  text: "Typed text",
};

export const kindOf = (block) =>
  String(block.kind ?? "")
    .trim()
    .toLowerCase();
export const nameOf = (block) => String(block.name ?? kindOf(block));

export function freeName(name, taken) {
  let free = name;
  const isTaken = (text) => taken.some((one) => String(one).toLowerCase() === text.toLowerCase());
  for (let number = 2; isTaken(free); number += 1) free = `${name}_${number}`;
  return free;
}
