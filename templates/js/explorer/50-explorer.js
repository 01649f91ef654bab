// The explorer's page: its controls, and the loop from the address to the picture.

const ADDRESS_DELAY = 200;
const NOT_LOADED = "The lineage could not be loaded. Reload the page and try again.";

class Explorer {
  /** @param {Element} host */
  constructor(host) {
    const { el } = Catalog;
    this.view = viewFromHash(location.hash);
    this.turn = 0;
    this.addressTimer = 0;
    /** @type {SceneLayout} */
    this.layout = { boxes: [], routes: [], width: 1, height: 1 };
    /** @type {Scene | null} */
    this.scene = null;
    this.siteTitle = document.title;
    this.crumbs = el("nav", { class: "cat-crumbs", "aria-label": "Breadcrumb" });
    this.heading = el("h1", { tabindex: "-1" }, "Lineage");
    this.hint = el("p", { class: "cat-explorer-hint", role: "status" }, "Loading…");
    this.list = el("div");
    this.picture = svgElement("g");
    const label = "Lineage graph. Arrow keys pan, plus and minus zoom, 0 fits.";
    this.svg = svgElement("svg", { role: "group", tabindex: 0, "aria-label": label }, this.picture);
    this.fitButton = toolButton("Fit", () => {
      this.camera.fit();
      this.noteMove();
    });
    this.camera = new Camera(this.svg, this.picture, () => this.noteMove());
    this.bar = new SceneBar((action, key) => this.act(action, key));
    this.stage = el("div", { class: "cat-explorer-stage" }, this.svg, this.zoomButtons());
    this.listHeading = el("h2", { tabindex: "-1" }, "As a list");
    const top = el("div", { class: "cat-explorer-top" }, el("div", {}, this.crumbs, this.heading), this.toolButtons());
    host.replaceChildren(top, this.bar.element, this.hint, this.stage, this.listHeading, this.list);

    this.svg.addEventListener("click", (event) => this.onActivate(event));
    this.svg.addEventListener("keydown", (event) => ["Enter", " "].includes(event.key) && this.onActivate(event));
    for (const type of ["pointerover", "pointerleave", "focusin"]) {
      this.svg.addEventListener(type, ({ target }) => this.traceEdges(/** @type {Element} */ (target)));
    }
    // The address holds the view, so a link to a place on the page, such as "Skip to the content", must leave it be.
    document.addEventListener("click", (event) => {
      const link = /** @type {Element} */ (event.target).closest('a[href^="#"]');
      const place = link && document.getElementById(link.getAttribute("href")?.slice(1) ?? "");
      if (!place || event.defaultPrevented) return;
      event.preventDefault();
      place.tabIndex = -1;
      (place.contains(host) ? this.heading : place).focus();
    });
    window.addEventListener("hashchange", () => {
      clearTimeout(this.addressTimer);
      this.view = viewFromHash(location.hash);
      return this.render();
    });
    window.addEventListener("resize", () => {
      if (this.scene?.isOverview && !this.svg.contains(document.activeElement)) this.draw(this.scene, this.room());
      this.aim();
    });
    // Paper cannot pan, so the whole picture is scaled to it.
    window.addEventListener("beforeprint", () => {
      this.svg.setAttribute("viewBox", `0 0 ${this.layout.width} ${this.layout.height}`);
    });
    window.addEventListener("afterprint", () => this.svg.removeAttribute("viewBox"));
  }

  zoomButtons() {
    return Catalog.el(
      "div",
      { class: "cat-explorer-zoom" },
      toolButton("−", () => this.camera.zoom(1 / ZOOM.step), "Zoom out"),
      toolButton("+", () => this.camera.zoom(ZOOM.step), "Zoom in"),
      this.fitButton,
    );
  }

  toolButtons() {
    return Catalog.el(
      "div",
      { class: "cat-explorer-tools" },
      toolButton("List", () => this.listHeading.focus()),
      toolButton("Copy link", (button) => this.copyLink(button)),
      toolButton("Save SVG", () => this.save("svg")),
      toolButton("Save PNG", () => this.save("png")),
    );
  }

  /** @param {HTMLButtonElement} button */
  async copyLink(button) {
    this.writeAddress();
    try {
      await navigator.clipboard.writeText(location.href);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = "Copy link"), 2000);
    } catch {
      prompt("Copy this link:", location.href);
    }
  }

  /** @param {"svg" | "png"} format */
  async save(format) {
    if (!this.scene || (await saveScene(this.scene, format, this.svg, this.siteTitle))) return;
    this.hint.textContent = "This picture is too large for a PNG. Save it as SVG.";
  }

  writeAddress() {
    clearTimeout(this.addressTimer);
    history.replaceState(null, "", hashFromView(this.view));
  }

  labelFitButton() {
    this.fitButton.textContent = this.camera.isAtLegibleLimit ? "Fit all" : "Fit";
  }

  noteMove() {
    this.labelFitButton();
    this.view.at = this.camera.at;
    // Browsers limit how often the address may change.
    clearTimeout(this.addressTimer);
    this.addressTimer = setTimeout(() => this.writeAddress(), ADDRESS_DELAY);
  }

  /** Lights the edges of the card or row under the pointer. @param {Element} target */
  traceEdges(target) {
    const key = target.closest("[data-key]")?.getAttribute("data-key");
    for (const edge of this.picture.querySelectorAll(".cat-x-edge")) {
      edge.classList.toggle(
        "cat-x-near",
        edge.getAttribute("data-from") === key || edge.getAttribute("data-to") === key,
      );
    }
  }

  /** @param {Event} event */
  onActivate(event) {
    const control = /** @type {Element} */ (event.target).closest("[data-key]");
    const action = control && drawnActions.get(control);
    if (!action) return;
    event.preventDefault();
    void this.act(action, control.getAttribute("data-key") ?? "");
  }

  /** @param {SceneAction} action @param {string} key The control that asked for it. */
  async act({ choices, view }, key) {
    if (view) this.go(view, key);
    if (!choices) return;
    const loaded = await (typeof choices === "function" ? choices() : withTitles(choices)).catch(() => null);
    if (loaded) showPicker(loaded, this.view.show, (picked) => this.go(picked, key));
    else this.hint.textContent = NOT_LOADED;
  }

  /** @param {Partial<ExplorerView>} change @param {string} key The control that asked for it. */
  go(change, key = "") {
    const before = this.view;
    this.writeAddress();
    this.view = { ...before, ...change, at: null };
    history.pushState(null, "", hashFromView(this.view));
    const subject = /** @type {const} */ (["node", "column", "layer", "folder", "to", "select", "all"]);
    void this.render(
      key,
      subject.every((name) => String(before[name]) === String(this.view[name])),
    );
  }

  /** Where the address says, or else on what the view is about. */
  aim() {
    const { boxes } = this.layout;
    // A folder has no one card in focus, and its own cards stand between those of other folders.
    const own = this.scene?.isOverview ? [] : boxes.filter(({ card }) => card?.look === "node");
    const leftmost = Math.min(...own.map(({ rank }) => rank));
    const first = own.filter(({ rank }) => rank === leftmost);
    const box = boxes.find(({ card }) => card?.look === "focus") ?? first[Math.floor(first.length / 2)];
    if (this.view.at) this.camera.at = this.view.at;
    else if (box) this.camera.frameAround(box.x + box.width / 2, box.y + Math.min(box.height / 2, 160));
    else this.camera.frameAround(0, this.layout.height / 2);
  }

  /** After a step, the card that was clicked stays where it is, and what is new comes into view. */
  holdStill(/** @type {SceneLayout} */ before, /** @type {string} */ key) {
    const { camera } = this;
    const old = before.boxes.find(({ card }) => card && (key === card.key || key.startsWith(`${card.key}\n`)));
    const now = this.layout.boxes.find(({ card }) => card?.key === old?.card?.key);
    if (now && camera.scale < ZOOM.legible) {
      // What a step adds is there to be read, so a step leaves the map.
      camera.frameAround(now.x + now.width / 2, now.y + Math.min(now.height / 2, 160));
      return this.noteMove();
    }
    if (!old || !now || camera.fittingScale >= Math.min(camera.scale, ZOOM.readable)) return this.aim();
    camera.place(camera.x + (old.x - now.x) * camera.scale, camera.y + (old.y - now.y) * camera.scale);
    const known = new Set(before.boxes.map(({ card }) => card?.key));
    const added = this.layout.boxes.filter(({ card }) => !known.has(card?.key));
    for (const box of added.length ? added : [now]) camera.reveal(box);
    return this.noteMove();
  }

  /** The size of the stage, were it not stretched for an overview. @returns {Room} */
  room() {
    const stretched = this.stage.style.minHeight;
    this.stage.style.minHeight = "";
    const { width, height } = this.camera.frame;
    this.stage.style.minHeight = stretched;
    return { width, height };
  }

  /** @param {Scene} scene @param {Room} room */
  draw(scene, room) {
    this.camera.size = this.layout = fittedLayout(scene, room);
    this.picture.replaceChildren(...drawLayout(this.layout));
    const height = this.layout.height * Math.min(1, room.width / this.layout.width);
    const isStretched = Boolean(scene.isOverview) && height > room.height;
    this.stage.style.minHeight = isStretched ? `${Math.ceil(height)}px` : "";
    this.stage.classList.toggle("cat-explorer-tall", isStretched);
  }

  async render(key = "", isSameSubject = false) {
    const turn = ++this.turn;
    this.stage.setAttribute("aria-busy", "true");
    const room = this.room();
    const scene = await sceneFor(this.view, room).catch(() => null);
    if (turn !== this.turn) return;
    this.stage.setAttribute("aria-busy", "false");
    this.hint.textContent = scene?.hint ?? NOT_LOADED;
    this.hint.classList.toggle("cat-explorer-stale", !scene || Boolean(scene.isStale));
    if (scene?.edges.some(({ look }) => look === "undeclared")) this.hint.append(UNDECLARED_HINT);
    if (!scene) return;
    const [before, focused] = [this.layout, document.activeElement];
    const wasInPicture = this.svg.contains(focused);
    const staysInList = this.list.contains(focused) && scene.title === this.scene?.title;
    this.scene = scene;
    Object.assign(this.view, scene.settled);
    this.draw(scene, room);
    this.heading.textContent = scene.title;
    document.title = `${scene.title} · ${this.siteTitle}`;
    const crumbs = scene.crumbs.map(({ label, view }) =>
      Catalog.el("a", { href: hashFromView({ ...this.view, ...view, at: null }) }, label),
    );
    this.crumbs.replaceChildren(...(crumbs.length ? crumbs : ["Lineage"]));
    this.list.replaceChildren(scene.list);
    this.bar.show(this.view, scene);
    if (isSameSubject) this.holdStill(before, key);
    else this.aim();
    this.labelFitButton();
    if (this.camera.scale > this.camera.fittingScale + 0.05) this.hint.append(" Drag to see the rest, or choose Fit.");
    if (staysInList) this.listHeading.focus({ preventScroll: true });
    else if (focused && !focused.isConnected) this.refocus(key, wasInPicture);
  }

  /** Drawing anew removes the control that had the focus. @param {string} key @param {boolean} wasInPicture */
  refocus(key, wasInPicture) {
    const controls = [...this.picture.querySelectorAll("[tabindex]"), ...this.bar.tools.children];
    const control = /** @type {HTMLElement} */ (controls.find((one) => one.getAttribute("data-key") === key));
    if (control || wasInPicture) (control ?? this.svg).focus({ preventScroll: true });
    else this.heading.focus();
  }
}

// By then every deferred script has run, whatever their order in the page.
document.addEventListener("DOMContentLoaded", () => {
  const host = document.querySelector("[data-catalog-explorer]");
  if (host) void new Explorer(host).render();
});
