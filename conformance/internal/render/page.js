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
document.getElementById(location.hash.slice(1))?.setAttribute("open", "");
