"use strict";
const form = document.getElementById("filter");
const fields = form.elements;
const choices = [...form.querySelectorAll("select")];
const checks = [...document.querySelectorAll(".check")].map((row) => ({ row, text: row.textContent.toLowerCase() }));

function filter() {
  const words = fields.words.value.toLowerCase().split(/\s+/);
  for (const { row, text } of checks) {
    const chosen = choices.every(({ name, value }) => !value || row.dataset[name].split(" ").includes(value));
    row.hidden = !(chosen && words.every((word) => text.includes(word)));
  }
  fields.shown.value = `${checks.filter(({ row }) => !row.hidden).length} of ${checks.length}`;
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
form.hidden = false;

// A link leads to its check, or to its area's checks, even if the filter hides them.
function reveal() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  const rows = checks.map(({ row }) => row).filter((row) => target?.contains(row));
  if (rows.length > 0) {
    if (rows.every((row) => row.hidden)) rows.forEach((row) => (row.hidden = false));
    target.open = true;
    target.scrollIntoView();
  }
}
addEventListener("hashchange", reveal);
addEventListener("pageshow", () => { filter(); reveal(); });
