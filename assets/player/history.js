// Packs a log's runs for storage. Neighbours in the history share most of their points, so each run is
// stored as its difference from the one before.

const isObject = (value) => typeof value === "object" && value !== null;

/** Runs are never changed in place, so the parts that two of them share are the same objects. */
function difference(before, after) {
  if (!isObject(before) || !isObject(after) || Array.isArray(before) !== Array.isArray(after))
    return { value: after };
  if (Array.isArray(after)) {
    let kept = 0;
    while (kept < after.length && after[kept] === before[kept]) kept++;
    if (kept === after.length) return { kept, rest: [] };
    // A new stroke lengthens the last edit, so the first item that differs may still be much the same.
    return { kept, next: difference(before[kept], after[kept]), rest: after.slice(kept + 1) };
  }
  const field = ([name, value]) => [name, value === before[name] ? null : difference(before[name], value)];
  return { fields: Object.fromEntries(Object.entries(after).map(field)) };
}

function applied(before, { value, kept, next, rest, fields }) {
  if (rest) return [...before.slice(0, kept), ...(next ? [applied(before[kept], next)] : []), ...rest];
  if (!fields) return value;
  const field = ([name, change]) => [name, change ? applied(before[name], change) : before[name]];
  return Object.fromEntries(Object.entries(fields).map(field));
}

export function packHistory({ undoable, run, redoable }) {
  const entries = [...undoable, { run }, ...[...redoable].reverse()];
  return {
    present: undoable.length,
    changes: entries.map((entry, index) => difference(entries[index - 1], entry)),
  };
}

export function unpackHistory({ present, changes }) {
  const entries = [];
  for (const change of changes) entries.push(applied(entries.at(-1), change));
  return {
    undoable: entries.slice(0, present),
    run: entries[present].run,
    redoable: entries.slice(present + 1).reverse(),
  };
}
