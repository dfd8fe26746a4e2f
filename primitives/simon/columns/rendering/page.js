const search = document.querySelector("#search");
const doubtfulOnly = document.querySelector("#doubtful");
const rows = [...document.querySelectorAll("tbody tr")];
const collator = new Intl.Collator(undefined, { numeric: true });

// Joins the text nodes with spaces, so that a search term never matches across two nodes.
function getSearchText(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode.data);
  return texts.join(" ").toLowerCase();
}

function filterRows() {
  const terms = search.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    row.searchText ??= getSearchText(row);
    const isMatch = terms.every((term) => row.searchText.includes(term));
    row.hidden = !isMatch || (doubtfulOnly.checked && !row.classList.contains("doubtful"));
  }
  const shownCount = rows.filter((row) => !row.hidden).length;
  document.querySelector("#shown").textContent =
    shownCount < rows.length ? `${shownCount} of ${rows.length} shown` : "";
}

function sortRows(heading) {
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");

  const body = heading.closest("table").tBodies[0];
  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: "number" in cell.dataset ? Number(cell.dataset.number) : getSearchText(cell) };
  });
  const compare = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));
  keyed.sort((a, b) => direction * compare(a.key, b.key));
  body.replaceChildren();
  for (const { row } of keyed) body.append(row);
}

search.addEventListener("input", filterRows);
doubtfulOnly.addEventListener("change", filterRows);
for (const button of document.querySelectorAll("th button")) {
  button.addEventListener("click", () => sortRows(button.parentNode));
}
