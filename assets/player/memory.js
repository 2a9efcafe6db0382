// The tab's own storage, which keeps a run through a reload, or the browser's "localStorage".

export function recall(key, storage = "sessionStorage") {
  try {
    return JSON.parse(window[storage].getItem(`itlviz/${key}`));
  } catch {
    return null;
  }
}

/** Returns false where the browser's storage is full or switched off. */
export function keep(key, value, storage = "sessionStorage") {
  try {
    window[storage].setItem(`itlviz/${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
