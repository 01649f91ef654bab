// A long name breaks after an underscore, a dot or a slash, not inside a word. The HTML itself keeps names whole.

const LONGEST_UNBROKEN = 22;

/** @param {string} name @returns {(Node | string)[]} */
function breakableName(name) {
  if (name.length <= LONGEST_UNBROKEN) return [name];
  return name.split(/(?<=[_./])(?!_)/).flatMap((part, at) => (at ? [Catalog.el("wbr"), part] : part));
}

for (const name of document.querySelectorAll(".cat-heading h1, .cat-long, :is(.cat-origin, .cat-index, .cat-groups, .cat-favourite) a")) {
  const text = name.textContent ?? "";
  if (text.length > LONGEST_UNBROKEN && !name.children.length) name.replaceChildren(...breakableName(text));
}
