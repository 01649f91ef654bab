// Adds the facts that change with every run to a table's list of facts, and to its columns' rows.

/** @param {HTMLElement} page */
async function showChangingFacts(page) {
  /** @type {ChangingFacts} */
  const facts = await CatalogShards.get("facts", page.dataset.facts ?? "");
  const lines = facts.table.map(([label, text]) => Catalog.el("div", {}, Catalog.el("dt", {}, label), Catalog.el("dd", {}, text)));
  page.querySelector(".cat-headline dl")?.append(...lines);
  for (const [anchor, texts] of Object.entries(facts.columns)) {
    const notes = texts.flatMap(([label, text]) => [" ", Catalog.el("small", {}, `${label}: ${text}`)]);
    document.getElementById(anchor)?.querySelector("td")?.append(...notes);
  }
}

const pageWithFacts = document.querySelector("[data-facts]");
// The `shards` bundle comes after this one.
if (pageWithFacts instanceof HTMLElement) queueMicrotask(() => void Promise.allSettled([showChangingFacts(pageWithFacts)]));
