// A scene file opens wherever it is dropped, on pages that have no player too.
window.addEventListener(
  "dragover",
  (event) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
);
window.addEventListener(
  "drop",
  async (event) => {
    // Some mail programs and browsers add ".zip" to an archive's name.
    const file = [...event.dataTransfer.files].find(({ name }) => /\.itlviz(\.zip)?$/i.test(name));
    if (!file) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const { requests_pathname_prefix: root } = JSON.parse(
      document.getElementById("_dash-config").textContent,
    );
    const { openFile } = await import("./player/outputs/opening.js");
    openFile(root, file);
  },
  { capture: true },
);
