// Picks from what was folded: a hub's children, a wide table's columns, a layer's folders.

const CHOICES_LISTED = 100;

/**
 * @param {SceneChoices} choices
 * @param {string[]} shown What was picked out of folds before.
 * @param {(view: Partial<ExplorerView>) => void} onPick
 */
function showPicker({ title, items }, shown, onPick) {
  const { el } = Catalog;
  const filter = el("input", { type: "search", placeholder: "Filter", "aria-label": "Filter" });
  const close = el("button", { type: "button", class: "cat-search-close" }, "Close");
  const list = el("div", { class: "cat-picker-list" });
  const status = el("p", { role: "status" });
  /** @type {string[]} */
  let addable = [];
  /** @param {Partial<ExplorerView>} view */
  const pick = (view) => {
    dialog.close();
    onPick(view);
  };
  const addAll = toolButton("", () => pick({ show: [...shown, ...addable] }));
  addAll.className = "cat-button";
  const dialog = el(
    "dialog",
    { class: "cat-search cat-picker", "aria-label": title },
    el("p", { class: "cat-picker-title" }, title),
    el("div", { class: "cat-search-top" }, filter, close),
    list,
    el("div", { class: "cat-search-foot" }, status, addAll),
  );
  const refresh = () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    const found = items.filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)));
    const buttons = found.slice(0, CHOICES_LISTED).map(({ label, note = "", view }) => {
      const button = el("button", { type: "button" }, label, " ", el("span", {}, note));
      button.addEventListener("click", () => pick(view));
      return button;
    });
    list.replaceChildren(...buttons);
    addable = found.flatMap((item) => item.adds ?? []).slice(0, CARDS_PER_RANK);
    addAll.hidden = addable.length < 2;
    addAll.textContent = `Add ${addable.length < found.length ? "the first" : "all"} ${addable.length}`;
    const advice = found.length > buttons.length ? ". Type to find the others." : "";
    status.textContent = `${buttons.length} of ${items.length.toLocaleString("en")}${advice}`;
  };
  filter.addEventListener("input", refresh);
  dialog.addEventListener("keydown", (event) => {
    event.stopPropagation();
    const stops = [filter, ...list.querySelectorAll("button")];
    const at = stops.findIndex((stop) => stop === event.target);
    if (event.key === "Enter" && at === 0) stops[1]?.click();
    else if (event.key === "ArrowDown") stops[at + 1]?.focus();
    else if (event.key === "ArrowUp") stops[at - 1]?.focus();
    else if (event.key === "Escape") dialog.close();
    else return;
    event.preventDefault();
  });
  dialog.addEventListener("click", ({ target }) => (target === dialog || target === close) && dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  refresh();
  document.body.append(dialog);
  dialog.showModal();
}
