// The bar above the picture: a box to type a selection in, and the buttons that the scene offers.

/** @param {string} text @param {(button: HTMLButtonElement) => unknown} onClick */
function toolButton(text, onClick, label = "") {
  const button = Catalog.el("button", { type: "button", ...(label && { "aria-label": label, title: label }) }, text);
  button.addEventListener("click", () => onClick(button));
  return button;
}

class SceneBar {
  /** @param {(action: SceneAction, key: string) => void} act */
  constructor(act) {
    const { el } = Catalog;
    this.act = act;
    this.input = el("input", {
      type: "text",
      "aria-label": "Selection, as in dbt",
      placeholder: "Name, +orders, tag:finance",
      autocapitalize: "off",
      autocomplete: "off",
      spellcheck: "false",
    });
    // No form: a strict policy may forbid submitting one.
    const select = () => act({ label: "", view: freshView({ select: this.input.value.trim() }) }, "");
    this.input.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && select());
    this.uses = el("input", { type: "checkbox" });
    this.uses.addEventListener("change", () => act({ label: "", view: { uses: this.uses.checked } }, ""));
    this.usesLabel = el("label", { hidden: "" }, this.uses, "Joins and filters upstream");
    this.tools = el("div", { class: "cat-explorer-tools" }, this.usesLabel);
    this.problem = el("p", { class: "cat-explorer-problem", role: "alert" });
    const box = el("div", { class: "cat-explorer-tools cat-explorer-select" }, this.input, toolButton("Show", select));
    this.element = el("div", { class: "cat-explorer-bar" }, box, this.tools, this.problem);
  }

  /** @param {ExplorerView} view @param {Scene} scene */
  show(view, { tools = [], problem = "" }) {
    if (view.select || document.activeElement !== this.input) this.input.value = view.select;
    this.uses.checked = view.uses;
    this.usesLabel.hidden = !view.column;
    this.problem.textContent = problem;
    for (const old of this.tools.querySelectorAll("button")) old.remove();
    for (const action of tools) {
      const button = toolButton(action.label, () => this.act(action, action.label));
      button.dataset.key = action.label;
      if (action.expanded !== undefined) button.setAttribute("aria-pressed", String(action.expanded));
      this.tools.append(button);
    }
  }
}
