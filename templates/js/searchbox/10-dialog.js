// The search dialog, and the keys and buttons that open it. What ranks the hits, in js/search, loads on first use.

const KIND_LABELS = {
  "": "All",
  table: "Tables",
  column: "Columns",
  metric: "Metrics",
  dashboard: "Dashboards",
  dataset: "Datasets and files",
  page: "Pages",
  other: "Other",
};
const SEARCH_PROMPT = "Type a name, table.column, a tag, an owner, or a question in your own words.";

function createSearchDialog() {
  const { el } = Catalog;
  const input = el("input", {
    type: "search",
    role: "combobox",
    placeholder: "Search tables, columns, metrics…",
    "aria-label": "Search the catalog",
    "aria-controls": "cat-search-hits",
    "aria-expanded": "false",
    "aria-autocomplete": "list",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    maxlength: "400",
  });
  const status = el("p", { class: "cat-search-status", role: "status" }, SEARCH_PROMPT);
  const kinds = el("div", { class: "cat-search-kinds", role: "radiogroup", "aria-label": "Kind" });
  const close = el("button", { type: "button", class: "cat-search-close" }, "Close");
  const keys = el(
    "p",
    { class: "cat-search-keys" },
    "↑ ↓ move · Enter open · → a column’s tables · Tab filter · Esc close",
  );
  const fail = () => {
    status.textContent = "The search index could not be loaded. Reload the page and try again.";
  };
  const list = new HitList(input, fail, report);
  const top = el("div", { class: "cat-search-top" }, input, close);
  const footer = el("div", { class: "cat-search-foot" }, status, keys);
  const dialog = el("dialog", { class: "cat-search", "aria-label": "Search" }, top, kinds, list.element, footer);
  let kind = "";
  let latest = 0;
  let answered = Promise.resolve();
  let asked = { text: "", note: "" };

  /** @param {SearchAbout} about */
  function showKinds(about) {
    for (const [value, label] of Object.entries(KIND_LABELS)) {
      if (value && !Object.values(about.kinds).includes(value)) continue;
      const radio = el("input", { type: "radio", name: "cat-search-kind", value });
      radio.checked = value === kind;
      radio.addEventListener("change", () => {
        kind = value;
        ask();
      });
      kinds.append(el("label", {}, radio, label));
    }
  }

  /** @param {number} turn */
  async function answer(turn) {
    const text = input.value.trim();
    /** @type {[SearchEngine, SearchAbout]} */
    const [search, about] = await Promise.all([Catalog.load("search/engine"), Catalog.load("search/about")]);
    if (!kinds.children.length) showKinds(about);
    const isLatest = () => turn === latest;
    const found = text && isLatest() ? await search(about, text, kind) : undefined;
    const options = found && isLatest() ? await list.page(found, 0, isLatest) : [];
    if (!isLatest()) return;
    asked = { text, note: found?.note ?? "" };
    list.show(options);
    report();
  }

  function report() {
    const count = list.element.querySelectorAll(".cat-hit-foot").length;
    const hasMore = list.element.querySelector(".cat-hit-more:not(.cat-hit-table)");
    if (count) status.textContent = `${hasMore ? "The best " : ""}${count} ${count === 1 ? "result" : "results"}`;
    else if (asked.text) status.textContent = `Nothing matches “${asked.text}”${kind ? " with this filter" : ""}.`;
    else status.textContent = SEARCH_PROMPT;
    if (count && asked.note) status.append(". ", el("strong", {}, asked.note));
  }

  function ask() {
    const turn = ++latest;
    list.element.setAttribute("aria-busy", "true");
    answered = answer(turn)
      .catch(() => {
        if (turn !== latest) return;
        list.show([]);
        fail();
      })
      .finally(() => turn === latest && list.element.removeAttribute("aria-busy"));
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    // Material's own shortcuts must not see what is typed here.
    event.stopPropagation();
    const { key, target } = event;
    if (event.isComposing || (target === close && key !== "Escape")) return;
    const toggle = list.active && target === input ? list.togglers.get(list.active) : undefined;
    if (key === "Escape") dialog.close();
    else if (key === "Enter") void answered.then(() => list.active?.click());
    else if (key === "ArrowDown" || key === "ArrowUp") {
      input.focus();
      list.move(key === "ArrowDown" ? 1 : -1);
    } else if (toggle && key === "ArrowRight" && input.selectionStart === input.value.length) toggle(true);
    else if (toggle && key === "ArrowLeft" && list.active?.matches(".cat-hit-table, [data-open]")) toggle(false);
    else return;
    event.preventDefault();
  }

  input.addEventListener("input", ask);
  dialog.addEventListener("keydown", onKey);
  dialog.addEventListener("click", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const isFollowed = target.closest("a") && !event.defaultPrevented && !event.ctrlKey && !event.metaKey;
    if (isFollowed) history.replaceState({ ...history.state, catalogSearch: { text: input.value, kind } }, "");
    if (target === dialog || target === close || isFollowed) dialog.close();
  });
  document.body.append(dialog);
  // Most queries need these small files, so they load while the first key is on its way.
  for (const store of ["names", "terms", "spellings", "cards"]) {
    Catalog.load(`search/${store}/index`).catch(fail);
  }
  ask();
  return (/** @type {LeftSearch | undefined} */ left) => {
    if (left) {
      [input.value, kind] = [left.text, left.kind];
      kinds.replaceChildren();
      ask();
    }
    if (!dialog.open) dialog.showModal();
    input.focus();
    input.select();
  };
}

/** @type {ReturnType<typeof createSearchDialog> | undefined} */
let showSearchDialog;

/** @param {LeftSearch} [left] */
function openSearch(left) {
  showSearchDialog ??= createSearchDialog();
  showSearchDialog(left);
}

/** Back from a hit leads to the search that found it, once: it stays shut when the reader shuts it. */
function resumeSearch() {
  const { catalogSearch, ...rest } = history.state ?? {};
  if (!catalogSearch) return;
  history.replaceState(rest, "");
  openSearch(catalogSearch);
}

resumeSearch();
window.addEventListener("pageshow", resumeSearch);
window.addEventListener("popstate", resumeSearch);

for (const button of document.querySelectorAll("[data-catalog-search]")) {
  button.removeAttribute("hidden");
  button.addEventListener("click", () => openSearch());
}

// In the capture phase, to come before the theme's own search where a site has one.
window.addEventListener(
  "keydown",
  (event) => {
    const target = /** @type {HTMLElement} */ (event.composedPath()[0]);
    const isField = target.matches("input:not([type=checkbox], [type=radio]), textarea, select");
    const hasCommandKey = (event.ctrlKey && !event.altKey) || event.metaKey;
    if (hasCommandKey ? event.key !== "k" : event.key !== "/" || isField || target.isContentEditable) return;
    event.preventDefault();
    event.stopPropagation();
    openSearch();
  },
  true,
);
