// The list of hits: a listbox that the search box steers.

const PAUSE_IN_TYPING = 150;
// Each hit costs a file, so a key waits only for as many as the dialog shows without scrolling.
const HITS_IN_VIEW = 7;
const HITS_PER_PAGE = 12;

class HitList {
  /** @param {HTMLInputElement} input @param {(error: unknown) => void} onError @param {() => void} onGrow */
  constructor(input, onError, onGrow) {
    this.onGrow = onGrow;
    this.input = input;
    this.onError = onError;
    this.element = Catalog.el("div", { id: "cat-search-hits", role: "listbox", "aria-label": "Results" });
    /** @type {HTMLElement | null} */
    this.active = null;
    /** @type {WeakMap<Element, (isOpen?: boolean) => void>} Opens or shuts the tables of a shared column. */
    this.togglers = new WeakMap();
    this.count = 0;
    this.element.addEventListener("pointermove", ({ target }) => {
      this.activate(/** @type {HTMLElement} */ (target).closest(".cat-hit") ?? this.active, false);
    });
    // The caret stays in the box, so that typing can go on after a click.
    this.element.addEventListener("mousedown", (event) => event.preventDefault());
  }

  /** @param {HTMLElement} element */
  option(element) {
    Object.assign(element, { id: `cat-hit-${this.count++}`, tabIndex: -1 });
    element.setAttribute("role", "option");
    element.setAttribute("aria-selected", "false");
    return element;
  }

  /** @param {Element | null} option */
  activate(option, shouldScroll = true) {
    this.active?.setAttribute("aria-selected", "false");
    this.active = /** @type {HTMLElement | null} */ (option);
    option?.setAttribute("aria-selected", "true");
    if (option) this.input.setAttribute("aria-activedescendant", option.id);
    else this.input.removeAttribute("aria-activedescendant");
    if (shouldScroll) option?.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} step */
  move(step) {
    const options = [...this.element.children];
    if (this.active) this.activate(options.at((options.indexOf(this.active) + step) % options.length) ?? null);
  }

  /** @param {HTMLElement[]} options */
  show(options) {
    this.element.scrollTop = 0;
    this.element.replaceChildren(...options);
    this.input.setAttribute("aria-expanded", String(options.length > 0));
    this.activate(options[0] ?? null, false);
  }

  /**
   * An option that gives way to what `load` brings.
   * @param {string} label
   * @param {() => Promise<HTMLElement[]>} load
   * @param {() => boolean} [isWanted] Asked after a pause in typing: whether to load without waiting for a click.
   */
  more(label, load, isWanted) {
    const option = this.option(Catalog.el("div", { class: "cat-hit cat-hit-more" }, label));
    /** @type {Promise<HTMLElement[]> | undefined} */
    let loading;
    const replace = async () => {
      const options = await (loading ??= load());
      if (!option.isConnected) return;
      const next = options[0] ?? option.previousElementSibling;
      option.replaceWith(...options);
      if (this.active === option) this.activate(next);
      this.onGrow();
    };
    option.addEventListener("click", () => {
      this.activate(option, false);
      replace().catch(this.onError);
    });
    if (isWanted) setTimeout(() => isWanted() && replace().catch(this.onError), PAUSE_IN_TYPING);
    return option;
  }

  /**
   * @param {SearchAnswer} answer
   * @param {() => boolean} [isWanted] For the first page: whether the reader still waits for this answer.
   * @returns {Promise<HTMLElement[]>}
   */
  async page(answer, from = 0, isWanted) {
    const to = from + (from ? HITS_PER_PAGE : HITS_IN_VIEW);
    const options = (await answer.hits(from, to)).map(({ element, tables }) => {
      this.offerTables(this.option(element), tables);
      return element;
    });
    if (to < answer.count) options.push(this.more("More results", () => this.page(answer, to), isWanted));
    return options;
  }

  /** @param {HTMLElement} option @param {SearchOption["tables"]} tables */
  offerTables(option, tables) {
    const chip = option.querySelector(".cat-hit-tables");
    if (!chip) return;
    /** @param {number} part @returns {Promise<HTMLElement[]>} */
    const load = async (part) => {
      const [elements, mayHaveMore] = await tables(part);
      const rows = elements.map((element) => this.option(element));
      if (mayHaveMore) rows.push(this.more("More tables", () => load(part + 1)));
      for (const row of rows) {
        row.classList.add("cat-hit-table");
        this.togglers.set(row, (isOpen) => isOpen || toggle(false));
      }
      return rows;
    };
    const toggle = async (isOpen = !option.hasAttribute("data-open")) => {
      const rows = isOpen ? await load(0).catch(this.onError) : [];
      if (!rows || !option.isConnected) return;
      while (option.nextElementSibling?.matches(".cat-hit-table")) option.nextElementSibling.remove();
      option.toggleAttribute("data-open", isOpen);
      option.after(...rows);
      this.activate(rows[0] ?? option);
    };
    this.togglers.set(option, toggle);
    chip.addEventListener("click", (event) => {
      event.preventDefault();
      void toggle();
    });
  }
}
