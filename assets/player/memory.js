// Keeps a run through a reload: its settings in the address, and its edits in the tab's own storage.

export function recall(key) {
  try {
    return JSON.parse(sessionStorage.getItem(`itlviz/${key}`));
  } catch {
    return null;
  }
}

/** Returns false where the browser's storage is full or switched off. */
export function keep(key, value) {
  try {
    sessionStorage.setItem(`itlviz/${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function queryOf(linked) {
  return Object.keys(linked).length ? `?${new URLSearchParams(linked)}` : "";
}

export function showInAddress(query) {
  if (query !== location.search)
    history.replaceState(history.state, "", location.pathname + query + location.hash);
}
