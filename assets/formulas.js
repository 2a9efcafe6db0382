// Dash loads MathJax on demand, and then typesets even a formula that has left the page meanwhile.
// MathJax cannot measure that one, and logs errors. So its `typeset` passes over such elements.
{
  let mathJax, typeset;
  const guarded = {
    configurable: true,
    get: () => typeset && ((elements) => typeset(elements?.filter((element) => element?.isConnected))),
    set(original) {
      typeset = original;
    },
  };
  Object.defineProperty(window, "MathJax", {
    get: () => mathJax,
    set(loading) {
      mathJax = Object.defineProperty(loading, "typeset", guarded);
    },
  });
}
