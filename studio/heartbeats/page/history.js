// The edits that undo and redo would make, by person. Each tab has its own, and takes back only what it did itself.

const keyOf = ({ simulated, participant, recording }) =>
  `heartbeats ${simulated} ${participant} ${recording}`;

export function historyOf(whose) {
  return JSON.parse(sessionStorage.getItem(keyOf(whose))) ?? { undo: [], redo: [] };
}

function change(whose, step) {
  const history = historyOf(whose);
  const result = step(history);
  sessionStorage.setItem(keyOf(whose), JSON.stringify(history));
  return result;
}

export const takeStep = (whose, purpose) => change(whose, (history) => history[purpose].pop());

export function noteSaved(whose, purpose, { put, drop }) {
  change(whose, (history) => {
    history[purpose === "undo" ? "redo" : "undo"].push({ put: drop, drop: put });
    if (purpose === "edit") history.redo = [];
  });
}
