// Small helpers for the document. All text is set as text.

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}
