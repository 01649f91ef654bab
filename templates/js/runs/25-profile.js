// Adds what is in the data to the table of columns: nulls and distinct values, and on opening the values themselves.

/** Never 0% for a few rows, nor 100% for most. @param {number} share */
function profilePercent(share) {
  if (share > 0 && share < 0.01) return "<1%";
  return share > 0.99 && share < 1 ? ">99%" : `${Math.round(share * 100)}%`;
}

/** @param {number} share @param {string} [kind] */
function profileBar(share, kind = "") {
  const fill = Catalog.el("span");
  fill.style.setProperty("--cat-share", share ? `max(2px, ${share * 100}%)` : "0");
  return Catalog.el("span", { class: `cat-portion ${kind}`, "aria-hidden": "true" }, fill);
}

/** @param {string} edge A number, or a month. @param {number} _at @param {string[]} edges */
function profileEdge(edge, _at, edges) {
  const month = /^(\d{4,})-(\d\d)$/.exec(edge);
  // Numbers of up to four digits may be years, which take no comma.
  const useGrouping = edges.some((one) => Math.abs(Number(one)) >= 10_000);
  if (!month) return Number(edge).toLocaleString("en", { maximumSignificantDigits: 15, useGrouping });
  return new Date(new Date(0).setUTCFullYear(Number(month[1]), Number(month[2]) - 1)).toLocaleDateString("en-GB", { month: "short", year: "numeric", timeZone: "UTC" });
}

/** @param {string[]} edges @param {(number | null)[]} counts */
function profileHistogram(edges, counts) {
  const most = Math.max(1, ...counts.map(Number));
  const labels = edges.map(profileEdge);
  const said = counts.map((rows, at) => `${labels[at]} to under ${labels[at + 1]}: ${rows ? runRows(rows) : "fewer than 10 rows"}`);
  const bars = counts.map((rows, at) => {
    const bar = profileBar(Number(rows) / most);
    bar.title = said[at];
    return bar;
  });
  return Catalog.el(
    "figure",
    {},
    Catalog.el("figcaption", {}, `From ${labels[0]} up to ${labels.at(-1)}`),
    Catalog.el("div", { class: "cat-histogram", role: "img", "aria-label": said.join("; ") }, ...bars),
  );
}

/** @param {[string, number][]} commonest @param {number} others @param {number} total */
function profileCommonest(commonest, others, total) {
  /** @param {HTMLElement} label @param {number} rows */
  const item = (label, rows) =>
    Catalog.el("li", {}, label, profileBar(rows / total), Catalog.el("span", {}, `${rows.toLocaleString("en")} (${profilePercent(rows / total)})`));
  const items = commonest.map(([value, rows]) => item(value.trim() ? Catalog.el("code", {}, value) : Catalog.el("em", {}, "blank text"), rows));
  if (others) items.push(item(Catalog.el("em", {}, "all other values"), others));
  return Catalog.el("figure", {}, Catalog.el("figcaption", {}, "Commonest values, with 10 rows or more"), Catalog.el("ul", { class: "cat-commonest" }, ...items));
}

/** @param {HTMLTableRowElement} row @param {ColumnProfile} column @param {number} total */
function profileOpener(row, column, total) {
  const button = Catalog.el("button", { type: "button", class: "cat-unfold", "aria-expanded": "false", "aria-label": `Values of ${column.name}` }, "Values");
  const panel = Catalog.el("div", { class: "cat-values" });
  button.addEventListener("click", () => {
    const isOpen = button.ariaExpanded === "false";
    button.ariaExpanded = String(isOpen);
    if (!isOpen) return panel.remove();
    panel.replaceChildren(
      column.edges && column.histogram ? profileHistogram(column.edges, column.histogram) : "",
      column.commonest || column.others ? profileCommonest(column.commonest ?? [], column.others ?? 0, total) : "",
    );
    row.cells[1].append(panel);
  });
  return button;
}

/** @param {HTMLTableRowElement} row @param {ColumnProfile} column @param {number} total */
function profileCell(row, column, total) {
  const cell = Catalog.el("td", { class: "cat-profile" });
  if (column.nulls === undefined) return cell;
  const nulls = Catalog.el("div", {}, profileBar(column.nulls, "cat-nulls"), column.nulls ? `${profilePercent(column.nulls)} null` : "No nulls");
  cell.append(nulls);
  for (const [label, title] of column.anomalies ?? []) {
    cell.append(Catalog.el("div", {}, Catalog.el("span", { class: "cat-badge cat-is-warning", title }, label)));
  }
  if (column.distinct !== undefined) {
    cell.append(Catalog.el("div", {}, `${column.approximate ? "About " : ""}${column.distinct.toLocaleString("en")} distinct`));
  }
  if (column.commonest || column.others || column.histogram) cell.append(profileOpener(row, column, total));
  if (column.withheld) cell.append(Catalog.el("div", { title: `Its values are not shown, because ${column.withheld}.` }, "Values withheld"));
  return cell;
}

/** @param {HTMLTableElement} table */
async function showProfile(table) {
  /** @type {TableProfile} */
  const profile = await CatalogShards.get("profiles", table.dataset.profile ?? "");
  const columns = new Map(profile.columns.map((column) => [column.name, column]));
  table.tHead?.rows[0].cells[1].after(Catalog.el("th", { class: "cat-profile" }, "In the data"));
  for (const row of table.tBodies[0].rows) {
    const column = columns.get(row.querySelector("th a")?.textContent ?? "");
    if (row.cells.length === 1) row.cells[0].colSpan += 1;
    else row.cells[1].after(column ? profileCell(row, column, profile.rows) : Catalog.el("td", { class: "cat-profile" }, "Not profiled"));
  }
  table.before(Catalog.el("p", { class: "cat-muted cat-profiled" }, `${runRows(profile.rows)} when profiled on `, runTime(profile.at, RUN_WITH_DATE)));
  showRunTimes();
  // The rows above a linked one have grown.
  table.querySelector(":target")?.scrollIntoView();
}

const profiledTable = document.querySelector("[data-profile]");
// The `shards` bundle comes after this one.
if (profiledTable instanceof HTMLTableElement) {
  const notice = "This table's profile could not be loaded, so its nulls and distinct values are not shown. Try reloading the page.";
  queueMicrotask(() => void showProfile(profiledTable).catch(() => profiledTable.before(Catalog.el("p", { class: "cat-muted", role: "status" }, notice))));
}
