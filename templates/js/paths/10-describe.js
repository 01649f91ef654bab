// A column's path in words.

/** @type {Record<string, string>} */
const STEP_WORDS = {
  copy: "copied",
  rename: "renamed",
  derived: "calculated",
  join: "used in a join",
  filter: "used in a filter",
  group: "used for grouping",
  untraced: "may use it: its SQL was not fully traced",
};
/** @type {Record<string, string>} */
const ORIGIN_WORDS = {
  constant: "a constant",
  rows: "counts rows",
  dbt: "added by dbt",
  outside: "from a table outside dbt",
  self: "from its own earlier rows",
  stale: "listed, but not made by the SQL",
  hidden: "from a hidden table",
  unknown: "origin unknown",
};
const LONGEST_SENSITIVE_PATH = 40;

/** @param {PathStep} step @returns {PathOrigin | null} */
function originOfStep({ column, table, node }) {
  if (!column || column.up) return null;
  if (!table.status && (node.type === "source" || node.type === "seed"))
    return { kind: "loaded", words: `${node.type} column` };
  if (!table.status || table.status === "untraced") return { kind: "gap", words: "not traced" };
  const otherwise = node.hiddenParents ? "hidden" : "unknown";
  const origin = column.origin && column.origin in ORIGIN_WORDS ? column.origin : otherwise;
  return { kind: origin === "unknown" ? "gap" : "known", words: ORIGIN_WORDS[origin] };
}

/** @param {string} id @param {string} name */
function explorerLink(id, name) {
  return `${Catalog.root}browse/lineage.html#${new URLSearchParams(name ? { node: id, column: name } : { node: id })}`;
}

/** @param {PathStep} step */
function stepLink({ node, column, name }) {
  const anchor = column ? `#${encodeURIComponent(column.anchor ?? `column-${name}`)}` : "";
  const label = name ? [`${node.title}.`, Catalog.el("b", {}, name)] : [Catalog.el("b", {}, node.title)];
  return Catalog.el("a", { href: Catalog.root + node.page + anchor }, ...label);
}

/** @param {PathStep} step */
function stepNote(step) {
  const { kind, side, column, node, table } = step;
  if (kind === "reads" || kind === "metric") return node.type;
  if (side === "down" || ROW_USES.includes(kind)) return STEP_WORDS[kind];
  const origin = originOfStep(step);
  if (origin) return table.reason && origin.kind === "gap" ? `${origin.words}. ${table.reason}` : origin.words;
  return column?.up?.some((edge) => edge[2] === "derived") ? STEP_WORDS.derived : STEP_WORDS[column?.up?.[0][2] ?? ""];
}

/**
 * A step and all beyond it. A run of single steps stays flat; the branches of a fork, and what follows each, indent.
 * @param {PathStep} step
 * @param {LineageSide} side
 * @param {boolean} isBranch
 * @returns {HTMLElement[]}
 */
function stepItems(step, side, isBranch = false) {
  const { el } = Catalog;
  const item = el("li", {}, stepLink(step));
  const { colour } = step.node;
  item.style.setProperty("--cat-dot", `var(--cat-${colour < 0 ? "muted" : `layer-${colour % 8}`})`);
  if (step.side || side === "up") {
    item.append(" ", el("span", { class: "cat-path-note" }, stepNote(step)));
    const expression = ROW_USES.includes(step.kind) ? "" : (step.column?.expression ?? step.table.definition);
    if (expression) item.append(" ", el("code", {}, expression));
  }
  const next = step.next.filter((other) => other.side === side);
  const count = step.leftOut[side].length;
  const isFork = next.length + count > 1;
  const below = next.flatMap((other) => stepItems(other, side, isFork));
  if (count) {
    const more = el("a", { href: explorerLink(step.id, step.name) }, `${count.toLocaleString("en")} more from here`);
    below.push(el("li", { class: "cat-path-more" }, more));
  }
  if (!isFork && !isBranch) return [item, ...below];
  if (below.length) item.append(el("ul", {}, ...below));
  return [item];
}

/** @param {PathStep} start */
async function sensitivePath(start) {
  const steps = [start];
  for (let via = start.column?.via; via && steps.length < LONGEST_SENSITIVE_PATH; via = steps[0].column?.via) {
    const step = await loadStep({ id: via[0], name: via[1], kind: "" }, "up");
    if (!step) break;
    steps.unshift(step);
  }
  const first = steps[0].column;
  const lead = !first?.inherited ? "marked on " : first.via ? "made from … → " : "made from a hidden column → ";
  const links = steps.flatMap((step, at) => [at ? " → " : lead, stepLink(step)]);
  const label = Catalog.el("b", {}, `Sensitive (${start.column?.sensitive?.join(", ")}): `);
  return Catalog.el("p", { class: "cat-path-sensitive" }, label, ...links);
}

/** @param {ColumnPath} path */
async function describePath({ start, steps }) {
  const { el } = Catalog;
  /** @param {string} title @param {LineageSide} side @param {string} note */
  const half = (title, side, note) => {
    const list = el("ul", { "aria-label": title }, ...stepItems(start, side));
    const heading = el("p", { class: "cat-path-title" }, title);
    return el("div", {}, heading, list, note && el("p", { class: "cat-path-note" }, note));
  };
  const onward = [...steps.values()].filter((step) => step.side !== "up");
  const isUsedForRows = start.column?.down?.some((edge) => ROW_USES.includes(edge[2]));
  const notes = [
    onward.length === 1 && "No other column, metric or dashboard here is made from it.",
    onward.length === 1 && isUsedForRows && "It is used in joins, filters or grouping.",
    onward.some((step) => step.kind === "reads") && "A dashboard is listed when it reads the table or metric above it.",
    onward.some((step) => step.node.hiddenChildren) && "Tables that are hidden from this catalog may use it too.",
  ];
  const halves = [half("Comes from", "up", ""), half("Goes to", "down", notes.filter(Boolean).join(" "))];
  return el("div", { class: "cat-path" }, ...halves, start.column?.sensitive ? await sensitivePath(start) : "");
}

window.CatalogPaths = { trace: tracePath, describe: describePath, keyOf: stepKey, originOf: originOfStep };
