// A long name breaks after an underscore, a dot or a slash, not inside a word. The HTML itself keeps names whole.

const LONGEST_UNBROKEN = 22;

/** @param {string} name @returns {(Node | string)[]} */
function breakableName(name) {
  if (name.length <= LONGEST_UNBROKEN) return [name];
  return name.split(/(?<=[_./])(?!_)/).flatMap((part, at) => (at ? [Catalog.el("wbr"), part] : part));
}

const NAMES = ".cat-page h1, .cat-long, .cat-location code, :is(.cat-origin, .cat-index, .cat-groups, .cat-favourite, .cat-facts, .cat-join-list) a";

for (const { firstChild } of document.querySelectorAll(NAMES)) {
  if (firstChild instanceof Text && firstChild.length > LONGEST_UNBROKEN) firstChild.replaceWith(...breakableName(firstChild.data));
}
