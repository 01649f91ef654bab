// All that a change to a column affects, as `catalog impact` lists it, however little of its path is drawn.

/** Bounds what is downloaded before the reader asks for more. */
const AFFECTED_AT_FIRST = { steps: 1500, tables: 150 };
/**
 * The lists, in the order shown. Each has one `reason` of `catalog impact`, and a node stands in the first that fits.
 * @type {[reason: string, heading: string, fits?: (node: LineageNode) => boolean][]}
 */
const AFFECTED_LISTS = [
  ["value", "Has columns made from it", (node) => node.group === "table"],
  ["value", "Shows it"],
  ["rows", "Its rows depend on it"],
  ["reads", "Does not show it, but is filtered or sorted by it", (node) => node.noun === "visual"],
  ["mention", "Only mentions it, and breaks if it is removed"],
  ["reads", "Reads something that is affected"],
  ["untraced", "May be affected: the lineage has a gap on the way"],
];
/** @type {PathEffect[]} A node that is reached in several ways is listed once, for the first of these. */
const EFFECTS_BY_WEIGHT = ["value", "rows", "mention", "untraced"];

/** @param {ColumnPath} path The downstream side alone. */
function affectedNodes({ start, steps, edges }) {
  /** @type {Map<string, {node: LineageNode, effects: Set<PathEffect>}>} */
  const reached = new Map();
  for (const { to, kind } of edges) {
    const { id, node } = /** @type {PathStep} */ (steps.get(to));
    if (id === start.id) continue;
    reached.set(id, { node, effects: (reached.get(id)?.effects ?? new Set()).add(effectOfKind(kind)) });
  }
  const affected = [...reached].map(([id, { node, effects }]) => {
    const effect = EFFECTS_BY_WEIGHT.find((one) => effects.has(one));
    const isReader = node.group !== "table" && (effect === "rows" || effect === "mention");
    return { id, node, reason: isReader ? "reads" : effect, hasRowsToo: effect === "value" && effects.has("rows") };
  });
  /** @param {LineageNode} node */
  const rank = (node) => Number(node.group !== "dashboard");
  return affected.sort((a, b) => rank(a.node) - rank(b.node) || a.node.title.localeCompare(b.node.title, "en"));
}

/** Such as `7 tables and 2 dashboards`. @param {LineageNode[]} nodes */
function countsByNoun(nodes) {
  const nouns = new Set(["table", "file", "dataset", "visual", "sheet", "dashboard", "metric", ...nodes.map(({ noun }) => noun)]);
  const counts = [...nouns].flatMap((noun) => {
    const count = nodes.filter((node) => node.noun === noun).length;
    const plural = `${noun.replace(/y$/, "ie").replace(/is$/, "e")}s`;
    return count ? `${count.toLocaleString("en")} ${count === 1 ? noun : plural}` : [];
  });
  return new Intl.ListFormat("en-GB").format(counts) || "nothing else";
}

/** @param {ReturnType<typeof affectedNodes>} affected */
function reasonLists(affected) {
  const { el } = Catalog;
  return AFFECTED_LISTS.flatMap((list) => {
    const [reason, heading] = list;
    const items = affected
      .filter((one) => list === AFFECTED_LISTS.find(([why, , fits]) => why === one.reason && (fits?.(one.node) ?? true)))
      .map(({ id, node, hasRowsToo }) => {
        const note = node.noun !== "table" ? node.type : hasRowsToo ? "its rows too" : "";
        const type = note ? [" ", el("span", { class: "cat-path-note" }, note)] : [];
        const chip = el("a", { class: "cat-chip", href: Catalog.root + node.page }, node.title, ...type);
        return el("li", { "data-id": id }, withLayerColour(chip, node));
      });
    const title = el("p", {}, `${heading} (${items.length.toLocaleString("en")})`);
    return items.length ? [title, el("ul", { "aria-label": heading, "data-reason": reason }, ...items)] : [];
  });
}

/** Fills itself in, so that the path need not wait for it. @param {PathLink} column */
function affectedLists({ id, name }) {
  const { el } = Catalog;
  const title = el("p", { class: "cat-path-title", tabindex: "-1" }, "Finding all that a change affects…");
  const box = el("div", { class: "cat-affected" }, title);
  /** @param {{steps: number, tables?: number}} bounds */
  const fill = async (bounds) => {
    box.setAttribute("aria-busy", "true");
    try {
      const start = /** @type {PathStep} */ (await loadStep({ id, name, kind: "" }, ""));
      const path = await followSide(start, "down", { ...bounds, branches: Infinity, uses: false, kept: new Set() });
      const affected = affectedNodes(path);
      const isCut = [...path.steps.values()].some((step) => step.leftOut.down.length);
      const rest = el("button", { type: "button", class: "cat-button" }, "Find the rest");
      rest.addEventListener("click", () => fill({ steps: Infinity }).then(() => title.focus()));
      const counts = countsByNoun(affected.map(({ node }) => node));
      title.textContent = `A change to it affects ${isCut ? "at least " : ""}${counts}`;
      box.replaceChildren(title, ...reasonLists(affected), isCut ? rest : "");
    } catch {
      title.textContent = "What a change affects could not be loaded. Reload the page and try again.";
    }
    box.setAttribute("aria-busy", "false");
  };
  box.setAttribute("aria-busy", "true");
  requestAnimationFrame(() => setTimeout(() => fill(AFFECTED_AT_FIRST)));
  return box;
}
