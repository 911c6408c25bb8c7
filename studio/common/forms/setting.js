// One setting: its place among the values, its schema, and reading and writing it.

import { isSame, isTable } from "./store.js";

export function asList(value) {
  if (value === undefined) return [];
  return Array.isArray(value) ? value : [value];
}

/** With its reference followed, and with "or nothing" as a flag. */
export function resolved(schema, root) {
  const { $ref, anyOf, ...own } = schema;
  if ($ref) return resolved({ ...root.$defs[$ref.split("/").at(-1)], ...own }, root);
  if (!anyOf) return own;
  const choices = anyOf.filter((one) => one.type !== "null");
  const nullable = choices.length < anyOf.length;
  return choices.length === 1
    ? resolved({ ...choices[0], ...own, nullable }, root)
    : { ...own, nullable, choices };
}

function withEntry(container, key, value) {
  if (Array.isArray(container)) return container.with(key, value);
  const entries = Object.entries({ ...container, [key]: value });
  return Object.fromEntries(entries.filter(([, one]) => one !== undefined));
}

export class Setting {
  /**
   * `hints` may tell, for a setting: `values` or `keys` to choose from, `blank` for a new entry, `first`
   * for the keys that are shown before "More settings", `hidden` keys, the `usualKind` of an absent table,
   * and a `note` to stand above a table of names.
   */
  constructor(store, hints = (_setting) => ({}), parent = null, key = null, schema = store.schema) {
    this.store = store;
    this.allHints = hints;
    this.parent = parent;
    this.key = key;
    this.declared = resolved(schema, store.schema);
  }

  /** Of a setting that may be one of several kinds, that of its present kind. */
  get schema() {
    const { discriminator } = this.declared;
    const $ref = discriminator?.mapping[this.tag];
    return $ref ? resolved({ $ref }, this.store.schema) : this.declared;
  }

  get tag() {
    const name = this.declared.discriminator?.propertyName;
    return String(this.value?.[name] ?? (name && this.hints.usualKind) ?? "")
      .trim()
      .toLowerCase();
  }

  get place() {
    return this.parent ? [...this.parent.place, this.key] : [];
  }

  /** @returns {any} */
  get hints() {
    return this.allHints(this) ?? {};
  }

  get isRequired() {
    return this.parent?.schema.required?.includes(this.key) ?? false;
  }

  /** What the file says, if anything. */
  get own() {
    if (!this.parent) return this.store.values;
    const container = this.parent.container;
    return Object.hasOwn(container, this.key) ? container[this.key] : undefined;
  }

  get value() {
    return this.own ?? this.declared.default ?? undefined;
  }

  /** What a change to one of its parts starts from. A model's defaults are its fields' own. */
  get container() {
    if (this.schema.type === "array") return asList(this.value);
    const { discriminator } = this.declared;
    if (discriminator && this.own === undefined) return { [discriminator.propertyName]: this.tag };
    const table = this.schema.properties && !discriminator ? this.own : this.value;
    return isTable(table) ? table : {};
  }

  child(key, schema = this.schema.properties[key]) {
    return new Setting(this.store, this.allHints, this, key, schema);
  }

  /** A change after which the form is drawn anew. */
  setAndRedraw(value) {
    this.set(value);
    this.store.replace(this.store.values);
  }

  /** `undefined` takes it out of the file. So does a list or a table that is as by default again. */
  set(value) {
    if (!this.parent) return this.store.edit(value);
    const isField = Boolean(this.parent.schema.properties) && !this.isRequired;
    const isEmptyModel = this.schema.properties && !this.declared.nullable && isSame(value, {});
    const isDefault =
      isField && typeof value === "object" && (isEmptyModel || isSame(value, this.declared.default));
    this.parent.set(withEntry(this.parent.container, this.key, isDefault ? undefined : value));
  }
}

/** Such as ["Questions", "2", "Options"]. */
export function titlesAlong(root, place) {
  let setting = root;
  const titles = place.map((step) => {
    const { properties, items, prefixItems, additionalProperties } = setting.schema;
    setting = setting.child(
      step,
      properties?.[step] ?? items ?? prefixItems?.[step] ?? (additionalProperties || {}),
    );
    if (typeof step === "number") return String(step + 1);
    return properties?.[step] ? (setting.declared.title ?? step) : step;
  });
  // A name that is still empty, and the mark of a mistake in a name, say nothing to the user.
  return titles.filter((title) => title !== "" && title !== "[key]");
}
