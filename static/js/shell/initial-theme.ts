// This script blocks rendering in the document head, so that a dark page never flashes white. `mountHeader`
// handles later theme changes.
document.documentElement.dataset.theme =
  localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
