// The view, which lives in the address so that it can be shared.

/** @param {string} hash @returns {ExplorerView} */
function viewFromHash(hash) {
  const params = new URLSearchParams(hash.replace(/^#/, ""));
  /** @param {string} name */
  const list = (name) => (params.has(name) ? params.getAll(name).filter(Boolean) : null);
  const at = params.get("at")?.split("_").map(Number) ?? [];
  return {
    node: params.get("node") ?? "",
    column: params.get("column") ?? "",
    layer: params.get("layer") ?? "",
    folder: params.get("folder") ?? "",
    to: params.get("to") ?? "",
    select: params.get("select") ?? "",
    all: BOTH_SIDES.filter((side) => params.getAll("all").includes(side)),
    uses: params.has("uses"),
    up: list("up"),
    down: list("down"),
    open: list("open"),
    show: list("show") ?? [],
    at: at.length === 3 && at.every(Number.isFinite) ? at : null,
  };
}

/** @param {ExplorerView} view */
function hashFromView({ at, uses, show, all, ...rest }) {
  const params = new URLSearchParams();
  for (const [name, value] of Object.entries(rest)) {
    if (Array.isArray(value)) for (const item of value.length ? value : [""]) params.append(name, item);
    else if (value) params.set(name, value);
  }
  for (const side of all) params.append("all", side);
  for (const key of show) params.append("show", key);
  if (uses) params.set("uses", "1");
  if (at) params.set("at", at.join("_"));
  return `#${params}`;
}

/** A view of something else, with nothing kept of this one. @param {Partial<ExplorerView>} parts */
function freshView(parts) {
  return { ...viewFromHash(""), ...parts };
}

/** @param {string[]} list @param {string} item */
function toggledIn(list, item) {
  return list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
