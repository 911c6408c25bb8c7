// Work that the server does not have yet. The browser keeps it for each study, through a reload and a restart.

const study = location.pathname.match(/\/study\/([^/]+)\//)?.[1] ?? "studies";
const prefix = `adgaze/${study}/`;

export function draftNames() {
  return Object.keys(localStorage)
    .filter((key) => key.startsWith(prefix))
    .map((key) => key.slice(prefix.length));
}

export function draft(name) {
  const key = prefix + name;
  return {
    read: () => JSON.parse(localStorage.getItem(key) ?? "null"),
    write: (value) => localStorage.setItem(key, JSON.stringify(value)),
    clear: () => localStorage.removeItem(key),
    /** Calls back when another tab changes it. */
    watch: (changed) => addEventListener("storage", (event) => event.key === key && changed()),
  };
}

/** Keeps what is typed into a field, until `clear` of the returned draft is called. */
export function keepTyped(input, name) {
  const kept = draft(name);
  input.value = kept.read() ?? input.value;
  input.addEventListener("input", () => kept.write(input.value));
  return kept;
}

/** Keeps a page's place in its address, so that a reload or a second tab opens there. */
export function rememberPlace(changes) {
  const address = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value == null || value === "") address.searchParams.delete(name);
    else address.searchParams.set(name, value);
  }
  history.replaceState(null, "", address);
}

export function place(name) {
  return new URLSearchParams(location.search).get(name) ?? "";
}
