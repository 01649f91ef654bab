// On a table's page, a column's link to the explorer opens its path in a row below instead. js/paths loads on first use.

const ROW_PATH_LIMITS = { steps: 60, branches: 30, uses: false, kept: new Set() };

/** @param {HTMLAnchorElement} link @param {HTMLTableRowElement} row @param {string} id */
async function togglePathRow(link, row, id) {
  const { el } = Catalog;
  const wasOpen = link.getAttribute("aria-expanded") === "true";
  link.setAttribute("aria-expanded", String(!wasOpen));
  if (wasOpen) {
    row.nextElementSibling?.remove();
    return;
  }
  const cell = el("td", { colspan: String(row.cells.length), "aria-live": "polite" }, "Loading the path…");
  row.after(el("tr", { class: "cat-path-row" }, cell));
  const explore = el("a", { class: "cat-path-explore", href: link.href }, "Open in the lineage explorer");
  try {
    await Catalog.load("lineage/paths");
    const path = await CatalogPaths.trace(id, link.dataset.column ?? "", ROW_PATH_LIMITS);
    cell.replaceChildren(path ? await CatalogPaths.describe(path) : "Nothing is known of this column’s path. ", explore);
  } catch {
    cell.replaceChildren("The path could not be loaded. Reload the page and try again.");
  }
}

for (const link of document.querySelectorAll("tr a.cat-path-open")) {
  link.setAttribute("aria-expanded", "false");
}

document.addEventListener("click", (event) => {
  const link = /** @type {Element} */ (event.target).closest("a.cat-path-open");
  const row = link?.closest("tr");
  const id = link?.closest("[data-catalog-node]")?.getAttribute("data-catalog-node");
  if (!(link instanceof HTMLAnchorElement) || !row || !id || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  void togglePathRow(link, row, id);
});
