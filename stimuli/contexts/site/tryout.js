// A page that only loads one creative, to see that this browser can.

import { loadCreative } from "./creative.js";

export const build = (spec, log) => loadCreative(spec.creative, log);
