// A classic script in the head, for what must be set before the first paint.
const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "";
// A link's state arrives after the page, which meanwhile holds the first example.
root.toggleAttribute("data-opening", location.hash.length > 1 || Boolean(history.state?.fields));

document.addEventListener("click", ({ target }) => {
  if (target.id !== "theme") return;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
});
