// Sort and filter an index over all of its pages. Only the rows in view are in the document.

/** @typedef {{title: string, path: string, layer: string, colour: string, summary: string, owner: string, health: string, tags: string[], text?: string}} IndexRow */

const INDEX_STEP = 200;
const HEALTH_ORDER = ["failing", "at risk", "warning", "unknown", "ok"];

/** @param {IndexRow} row */
function indexRowElement(row) {
  const { el } = Catalog;
  const health = row.health && el("span", { class: `cat-badge cat-is-${row.health.replace(" ", "-")}`, "data-status": row.health, "data-status-of": row.path }, row.health);
  if (health) void CatalogStatus.show(health);
  const layer = el("span", { class: `cat-chip cat-layer-${row.colour}` }, row.layer);
  const cells = [row.summary, layer, row.owner, row.tags.join(", "), health].map((content) => el("td", {}, content));
  return el("tr", {}, el("th", { scope: "row" }, el("a", { href: Catalog.root + row.path }, ...breakableName(row.title))), ...cells);
}

/** @param {IndexRow[]} rows @param {FormData} form */
function filteredRows(rows, form) {
  const [text, layer, owner, tag, health, described] = ["text", "layer", "owner", "tag", "health", "described"].map((name) => String(form.get(name) ?? ""));
  const words = foldedWords(text);
  return rows.filter(
    (row) =>
      (!layer || row.layer === layer) &&
      (!owner || row.owner === owner) &&
      (!tag || row.tags.includes(tag)) &&
      (!health || row.health === health) &&
      (!described || Boolean(row.summary) === (described === "yes")) &&
      words.every((word) => (row.text ??= foldedWords(`${row.title} ${row.summary}`).join(" ")).includes(word)),
  );
}

/** @param {IndexRow[]} rows @param {Element | null} heading */
function sortedRows(rows, heading) {
  if (!heading) return rows;
  const field = /** @type {keyof IndexRow} */ (heading.getAttribute("data-sort"));
  const sign = heading.ariaSort === "descending" ? -1 : 1;
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const keyed = rows.map((row) => ({ row, key: String(field === "health" && row.health ? HEALTH_ORDER.indexOf(row.health) : row[field]) }));
  // Empty cells come last either way.
  return keyed.sort((a, b) => Number(!a.key) - Number(!b.key) || sign * compare(a.key, b.key)).map(({ row }) => row);
}

/** @param {HTMLFormElement} form @param {HTMLTableElement} table */
function enhanceIndex(form, table) {
  const more = Catalog.el("button", { type: "button", class: "cat-button" }, "Show more");
  /** @type {IndexRow[] | undefined} */
  let all;
  /** @type {IndexRow[]} */
  let waiting = [];

  function showMore() {
    table.tBodies[0].append(...waiting.splice(0, INDEX_STEP).map(indexRowElement));
    more.hidden = !waiting.length;
  }

  async function refresh() {
    /** @type {[string, string, string, string, string, string, string, string[]][]} */
    const data = await Catalog.load(form.dataset.catalogIndex ?? "");
    all ??= data.map(([title, path, layer, colour, summary, owner, health, tags]) => ({ title, path, layer, colour, summary, owner, health, tags }));
    waiting = sortedRows(filteredRows(all, new FormData(form)), table.querySelector("[aria-sort]"));
    form.querySelector("output")?.replaceChildren(`${waiting.length.toLocaleString("en")} of ${all.length.toLocaleString("en")}`);
    document.querySelector(".cat-paging")?.replaceChildren(more);
    table.tBodies[0].replaceChildren();
    showMore();
  }

  for (const heading of table.querySelectorAll("[data-sort]")) {
    const button = Catalog.el("button", { type: "button" }, ...heading.childNodes);
    button.addEventListener("click", () => {
      const order = heading.ariaSort === "ascending" ? "descending" : "ascending";
      table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", order);
      void refresh();
    });
    heading.append(button);
  }
  more.addEventListener("click", showMore);
  form.addEventListener("input", refresh);
  form.addEventListener("submit", (event) => event.preventDefault());
  // Going back restores the form's values, but not the rows that they chose.
  addEventListener("pageshow", () => [...new FormData(form).values()].some(Boolean) && refresh());
  form.hidden = false;
}

const indexForm = document.querySelector("[data-catalog-index]");
const indexTable = document.querySelector(".cat-index");
if (indexForm instanceof HTMLFormElement && indexTable instanceof HTMLTableElement) enhanceIndex(indexForm, indexTable);
