// Opens and closes dialogs. One that has something to prepare listens for "opened".
document.addEventListener("click", ({ target }) => {
  const { open, close } = target.closest("button")?.dataset ?? {};
  const dialog = document.getElementById(`${open ?? close}-dialog`);
  if (close) dialog?.close();
  if (!open || !dialog) return;
  dialog.showModal();
  dialog.dispatchEvent(new Event("opened"));
});
