// Numbers, and reading those that people type.

export function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

/** A decimal comma is taken, except in "1,000", which could be either. Anything else is returned as text. */
export function typedNumber(text) {
  const isNumber = /^-?(\d+[.,]?\d*|[.,]\d+)$/.test(text);
  const mayBeThousands = /^-?[1-9]\d{0,2},\d{3}$/.test(text);
  return isNumber && !mayBeThousands ? Number(text.replace(",", ".")) : text;
}
