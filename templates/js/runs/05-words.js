// Sentences from the data files.

/**
 * @param {string} sentence One of our own, in which backticks mark names and code.
 * @returns {RunContent}
 */
function withCodeSpans(sentence) {
  return sentence.split("`").map((part, at) => (at % 2 ? Catalog.el("code", {}, part) : part));
}
