"use strict";
const form = document.getElementById("filter");
const fields = form.elements;
const checks = [...document.querySelectorAll(".check")].map((row) => ({ row, text: row.textContent.toLowerCase() }));

function filter() {
  const words = fields.words.value.toLowerCase().split(/\s+/);
  for (const { row, text } of checks) {
    const chosen = ["outcome", "area", "level"].every((name) => ["", row.dataset[name]].includes(fields[name].value));
    row.hidden = !(chosen && words.every((word) => text.includes(word)));
  }
  fields.shown.value = `${checks.filter(({ row }) => !row.hidden).length} of ${checks.length}`;
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("pageshow", filter);
form.hidden = false;

// A link leads to its check even if the filter hides it.
function reveal() {
  const row = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (row?.matches(".check")) {
    row.hidden = false;
    row.open = true;
    row.scrollIntoView();
  }
}
addEventListener("hashchange", reveal);
reveal();
