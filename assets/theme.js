// Light or dark: as the address says, or as the visitor last chose, or as their system prefers.
{
  const system = matchMedia("(prefers-color-scheme: dark)");
  const stored = (use) => {
    try {
      return use(localStorage);
    } catch {
      // An embedded page may have no storage.
    }
  };
  const show = (theme) => {
    document.documentElement.dataset.theme = theme;
    dispatchEvent(new Event("themechange"));
  };
  let chosen = [
    new URLSearchParams(location.search).get("theme"),
    stored((storage) => storage["itlviz/theme"]),
  ].find((theme) => theme === "light" || theme === "dark");
  const follow = () => show(chosen ?? (system.matches ? "dark" : "light"));
  follow();
  system.addEventListener("change", follow);
  document.addEventListener("click", ({ target }) => {
    if (!target.closest('[data-action="theme"]')) return;
    chosen = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    stored((storage) => storage.setItem("itlviz/theme", chosen));
    follow();
  });
}
