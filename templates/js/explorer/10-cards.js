// Cards and lists that several views share.

const COLUMNS_ON_CARD = 12;
const NAMED_IN_ID = /^(model|source|seed|snapshot)\./;
const UNDECLARED_HINT = " A line of dots and dashes is an undeclared dependency, which dbt does not know of.";

/** @param {string} id @returns {Promise<LineageNode | undefined>} */
async function lineageNode(id) {
  const node = await CatalogShards.get("lineage/nodes", id);
  if (!node) return undefined;
  const { label, tone } = await CatalogStatus.read(node.page, node.health);
  return { ...node, health: label, tone };
}

/** @param {string} id @returns {Promise<LineageColumns>} */
function lineageColumns(id) {
  return CatalogShards.get("lineage/columns", id);
}

/** A name for a node whose record is not loaded. @param {string} id */
function nameInId(id) {
  return id.split(".").slice(2).join(".") || id;
}

/**
 * Gives each item about a node its title. The id of one of dbt's tables holds that, which saves loading thousands of
 * records, but a visual's id is a UUID.
 * @param {SceneChoices} choices
 * @returns {Promise<SceneChoices>}
 */
async function withTitles({ title, items }) {
  const titled = items.map(async (item) => {
    if (!item.node) return item;
    /** @type {LineageNode | undefined} */
    const node = NAMED_IN_ID.test(item.node) ? undefined : await CatalogShards.get("lineage/nodes", item.node);
    const label = [node?.title ?? nameInId(item.node), item.label].filter(Boolean).join(".");
    return { ...item, label, note: [node?.type, item.note].filter(Boolean).join(", ") };
  });
  return { title, items: await Promise.all(titled) };
}

/** @param {string} id @param {LineageNode} node @param {SceneAction} action @returns {SceneCard} */
function nodeCard(id, node, action) {
  const type = node.noun === "job" && node.system ? `${node.system} ${node.type}` : node.type;
  const subtitle = node.layer && !node.layer.startsWith(node.type) ? node.layer : type;
  return {
    key: id,
    title: node.title,
    subtitle,
    colour: node.colour,
    layer: node.layer,
    health: node.health,
    tone: node.tone,
    look: "node",
    rows: [],
    action,
  };
}

/** @param {string} id @param {LineageNode} node @param {string[]} open @returns {SceneAction} */
function openingAction(id, node, open) {
  return { label: node.title, expanded: open.includes(id), view: { open: toggledIn(open, id) } };
}

/** @param {string} id @param {LineageColumn} column @returns {SceneRow} */
function columnRow(id, { name, type = "", sensitive, risky }) {
  const mark = risky ? "at risk" : sensitive ? "sensitive" : "";
  /** @type {Partial<ExplorerView>} */
  const view = freshView({ node: id, column: name });
  delete view.uses;
  return {
    key: CatalogPaths.keyOf(id, name),
    text: name,
    look: "plain",
    note: mark || type.toLowerCase().split(/[ (<]/)[0],
    noteLook: mark.replace(" ", "-"),
    action: { label: `Column ${name}`, view },
  };
}

/**
 * What an opened card adds to the rows that it has: its first columns, a way to the rest, and links.
 * @param {SceneCard} card
 * @param {LineageNode} node
 * @param {LineageColumn[]} columns
 * @param {boolean} isCentre
 */
function openCard(card, node, columns, isCentre) {
  const id = card.key;
  const shown = new Set(card.rows.map((row) => row.key));
  const rest = columns.map((column) => columnRow(id, column)).filter((row) => !shown.has(row.key));
  const room = rest.length > COLUMNS_ON_CARD + 1 ? COLUMNS_ON_CARD : rest.length;
  card.rows.push(...rest.slice(0, room));
  /** @param {string} text @param {Omit<SceneAction, "label">} action */
  const addLink = (text, action) =>
    card.rows.push({
      key: `${id}\n\n${text}`,
      text,
      look: "link",
      action: { label: `${text}: ${node.title}`, ...action },
    });
  if (room < rest.length) {
    const items = rest.map((row) => ({ label: row.text, note: row.note, view: row.action?.view ?? {} }));
    addLink(`${counted(rest.length - room, "more column")}…`, {
      choices: { title: `Columns of ${node.title}`, items },
    });
  }
  if (!isCentre) addLink("Start from here", { view: freshView({ node: id }) });
  addLink("Open its page", { href: Catalog.root + node.page });
}

/**
 * @param {string} key
 * @param {string} title
 * @param {string} subtitle
 * @param {SceneChoices} [choices]
 * @returns {SceneCard}
 */
function foldCard(key, title, subtitle, choices) {
  const action = choices && { label: `${title}: ${choices.title}`, choices };
  return { key, title, subtitle, colour: -1, look: "fold", rows: [], action };
}

/** A node, or its column, as a choice that joins the picture. @param {ExplorerView} view @param {string} id */
function foldedItem(view, id, column = "", note = "") {
  const key = CatalogPaths.keyOf(id, column);
  return { node: id, label: column, note, adds: key, view: { show: [...view.show, key] } };
}

/** @param {string[]} headings @param {(Node | string)[][][]} rows */
function factsTable(headings, rows) {
  const { el } = Catalog;
  const head = el("thead", {}, el("tr", {}, ...headings.map((heading) => el("th", { scope: "col" }, heading))));
  /** @param {(Node | string)[]} content @param {number} at */
  const cell = (content, at) => el("td", at ? { "data-label": headings[at] } : {}, ...content.filter(Boolean));
  const body = el("tbody", {}, ...rows.map((cells) => el("tr", {}, ...cells.map(cell))));
  return el("div", { class: "cat-scroll", tabindex: "0" }, el("table", { class: "cat-table cat-stacked" }, head, body));
}

/** @param {Map<string, LineageNode>} nodes */
function nodeFacts(nodes) {
  /** @param {string[]} ids @param {number} hidden @param {string[]} undeclared */
  const names = (ids, hidden, undeclared = []) => {
    const shown = ids
      .filter((id) => nodes.has(id))
      .slice(0, CARDS_PER_RANK)
      .map((id) => `${nodes.get(id)?.title}${undeclared.includes(id) ? " (undeclared)" : ""}`);
    const others = ids.length - shown.length;
    const counts = [others && `${others.toLocaleString("en")} not shown`, hidden && `${hidden} not in this catalog`];
    return [[...shown, ...counts.filter(Boolean)].join(", ")];
  };
  const rows = [...nodes.values()].map((node) => [
    [Catalog.el("a", { href: Catalog.root + node.page }, node.title)],
    [node.layer || node.type],
    [node.health],
    names(node.parents, node.hiddenParents, node.undeclaredParents),
    names(node.children, node.hiddenChildren, node.undeclaredChildren),
  ]);
  return factsTable(["Name", "Layer", "Health", "Comes from", "Used by"], rows);
}

/** @param {Map<string, LineageNode>} nodes @returns {SceneEdge[]} */
function edgesAmong(nodes) {
  return [...nodes].flatMap(([to, node]) =>
    node.parents
      .filter((from) => nodes.has(from))
      .map((from) => ({ from, to, look: node.undeclaredParents?.includes(from) ? "undeclared" : "plain" })),
  );
}

/** @returns {SceneAction} */
function projectCrumb() {
  return { label: "Whole project", view: freshView({}) };
}
