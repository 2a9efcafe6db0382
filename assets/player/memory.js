// The tab's own storage, which keeps a run through a reload.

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
