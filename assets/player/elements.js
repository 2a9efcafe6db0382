// Small helpers for the document. All text is set as text.

export function setText(element, text) {
  if (element.textContent === text) return;
  // A new node would make the browser check every `:has` rule above it, at each frame of playback.
  if (text && element.childNodes.length === 1 && element.firstChild instanceof Text)
    element.firstChild.data = text;
  else element.textContent = text;
}

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Opens the file picker, and gives `use` the files if any are chosen. */
export function chooseFiles(use, multiple = false) {
  const input = make("input", { id: "file-picker", type: "file", hidden: true, multiple });
  input.onchange = () => use([...input.files]);
  // iOS can lose the choice of an input that is not in the document.
  document.getElementById(input.id)?.remove();
  document.body.appendChild(input).click();
}

export function tableOf({ title, lines, rows, folded = [] }) {
  const row = (cells, index) =>
    make("tr", {}, ...cells.map((cell) => make(index || !cell ? "td" : "th", {}, cell)));
  const paragraphs = (texts) => texts.map((text) => make("p", {}, text));
  return [
    make("h2", {}, title),
    ...paragraphs(lines),
    make("table", {}, ...rows.map(row)),
    ...(folded.length ? [make("details", {}, make("summary", {}, "Details"), ...paragraphs(folded))] : []),
  ];
}
