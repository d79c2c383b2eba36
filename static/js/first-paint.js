// A classic script in the head, for what must be set before the first paint.
{
  const root = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : prefersDark.matches);

  const showTheme = (theme = root.dataset.theme) => {
    root.dataset.theme = theme;
    root.classList.toggle("dark-mode", isDark()); // for Swagger UI
  };

  showTheme(localStorage.getItem("theme") ?? "");
  prefersDark.addEventListener("change", () => showTheme());
  document.addEventListener("click", ({ target }) => {
    if (target.id !== "theme") return;
    showTheme(isDark() ? "light" : "dark");
    localStorage.setItem("theme", root.dataset.theme);
  });

  // A link's state arrives after the page, which meanwhile holds the first example.
  root.toggleAttribute("data-opening", location.hash.length > 1 || Boolean(history.state?.fields));
}
