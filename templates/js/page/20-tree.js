// The side tree. It loads a level at a time, and opens on the way to this page.

/** @typedef {[title: string, level: string, path?: string, look?: string]} TreeEntry */

const treeHost = document.querySelector("[data-catalog-tree]");
const levelsToHere = new Set(document.querySelector("[data-catalog-levels]")?.getAttribute("data-catalog-levels")?.split(" "));

/** @param {string} level @returns {Promise<HTMLElement>} */
async function treeLevel(level) {
  /** @type {[TreeEntry[], number, string]} */
  const [entries, more, page] = await Catalog.load(`tree/${level}`);
  const items = await Promise.all(entries.map((entry) => treeItem(entry, entries.length === 1)));
  if (more) items.push(Catalog.el("a", { href: Catalog.root + page }, `${more.toLocaleString("en")} more…`));
  return Catalog.el("ul", {}, ...items.map((item) => Catalog.el("li", {}, item)));
}

/** @param {TreeEntry} entry @param {boolean} isAlone @returns {Promise<HTMLElement>} */
async function treeItem([title, level, path, look], isAlone) {
  if (!level) {
    const link = Catalog.el("a", { href: Catalog.root + path, class: `cat-layer-${look}` }, ...breakableName(title));
    if (link.pathname === location.pathname) link.setAttribute("aria-current", "page");
    return link;
  }
  const branch = Catalog.el("details", look ? { class: `cat-tree-${look}` } : {}, Catalog.el("summary", {}, ...breakableName(title)));
  let isWanted = false;

  async function fill() {
    if (isWanted || !branch.open) return;
    isWanted = true;
    branch.querySelector(".cat-load-failure")?.remove();
    try {
      branch.append(await treeLevel(level));
    } catch {
      isWanted = false;
      branch.append(loadFailure("This folder", fill));
    }
  }

  branch.addEventListener("toggle", fill);
  branch.open = isAlone || levelsToHere.has(level);
  await fill();
  return branch;
}

/** @param {Element} host @param {string} facet */
async function showTree(host, facet) {
  const tree = await treeLevel(facet).catch(() => loadFailure("The tree", () => showTree(host, facet)));
  const buttons = [["folder", "Folders"], ["schema", "Databases"]].map(([name, label]) => {
    const button = Catalog.el("button", { type: "button", "aria-pressed": String(name === facet) }, label);
    button.addEventListener("click", async () => {
      await showTree(host, name);
      /** @type {HTMLElement | null} */ (host.querySelector("[aria-pressed=true]"))?.focus();
      rememberedTree(name);
    });
    return button;
  });
  host.replaceChildren(Catalog.el("div", { class: "cat-tree-switch" }, ...buttons), tree);
  const [side, here] = [host.parentElement, host.querySelector("[aria-current]")];
  if (side && here instanceof HTMLElement && here.offsetTop > side.clientHeight * 0.85) side.scrollTop = here.offsetTop - side.clientHeight * 0.6;
}

/** The reader's last choice of tree. Storage can be switched off, and then throws. @param {string} [choice] */
function rememberedTree(choice) {
  try {
    if (choice) localStorage.setItem("catalog-tree", choice);
    return localStorage.getItem("catalog-tree") === "schema" ? "schema" : "folder";
  } catch {
    return "folder";
  }
}

let isTreeShown = false;

function showTreeOnceVisible() {
  if (isTreeShown || !treeHost?.checkVisibility()) return;
  isTreeShown = true;
  void showTree(treeHost, rememberedTree());
}
