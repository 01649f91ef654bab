// Fills each `data-run` slot of a node's page from the run data.

/**
 * @param {(RunContent | false | undefined)[]} parts
 * @returns {RunContent}
 */
function joinRunParts(...parts) {
  return parts.filter((part) => Array.isArray(part)).flatMap((part, index) => (index ? [" · ", ...part] : part));
}

/**
 * What a slot should hold, or nothing to leave it as it is.
 * @param {HTMLElement} slot
 * @param {NodeRuns} entry
 * @param {string} oldHours
 * @returns {RunContent | undefined}
 */
function runSlotContent(slot, entry, oldHours) {
  const test = entry.tests?.[slot.closest("[data-test]")?.getAttribute("data-test") ?? ""] ?? {};
  const aged = { "data-old-hours": oldHours };
  /** @type {(words: string, at: number | undefined, attributes?: Record<string, string>) => RunContent | false} */
  const dated = (words, at, attributes) => at !== undefined && [words, runTime(at, attributes)];
  /** @type {(value: number | undefined, format: (value: number) => string) => RunContent | false} */
  const amount = (value, format) => value !== undefined && [format(value)];
  /** @type {(runs: RunStrip | undefined, ...parts: (RunContent | false | undefined)[]) => RunContent} */
  const withStrip = (runs, ...parts) => [...joinRunParts(...parts), " ", runs ? runStrip(entry, runs) : ""];
  /** @type {(words: string) => RunContent} */
  const flaky = (words) => [Catalog.el("span", { class: "cat-badge cat-is-warning" }, words)];
  const since = dated("failing since ", (slot.closest("[data-test]") ? test : entry).since, RUN_WITH_DATE);
  const failures = test.failures !== undefined && [test.failures];
  const isSkipped = entry.skippedAt !== undefined && entry.at === entry.ranAt;
  const skipWords = entry.ranAt === undefined ? "left out " : "skipped ";
  const skip = dated(slot.hasAttribute("data-says-skipped") ? "" : skipWords, entry.skippedAt);

  switch (slot.dataset.run) {
    case "at":
      if (entry.faultSince !== undefined) {
        return joinRunParts(dated("Since ", entry.faultSince, RUN_WITH_DATE), dated("checked ", entry.at, aged));
      }
      return dated(isSkipped ? "Its data is from " : "As of ", entry.at, { ...aged, ...RUN_WITH_DATE }) || undefined;
    case "fault":
      return entry.fault ? withCodeSpans(entry.fault) : undefined;
    case "also":
      return entry.also ? withCodeSpans(entry.also) : undefined;
    case "also-since":
      return dated("Since ", entry.alsoSince, RUN_WITH_DATE) || undefined;
    case "recoveries":
      return entry.recoveries?.flatMap(([at, words]) => ["Since ", runTime(at, RUN_WITH_DATE), ", ", ...withCodeSpans(words), ". "]);
    case "run":
      return withStrip(entry.runs, skip, dated(skip ? "last ran " : "", entry.ranAt, aged), amount(entry.seconds, runDuration), since);
    case "freshness":
      return withStrip(entry.runs, skip, dated("loaded ", entry.loadedAt), dated("checked ", entry.checkedAt, aged), since);
    case "size":
      return joinRunParts(amount(entry.rows, runRows), amount(entry.bytes, runBytes));
    case "flaky": {
      const count = Object.values(entry.tests ?? {}).filter((other) => other.flaky).length;
      return count ? flaky(`${count} flaky`) : undefined;
    }
    case "test-brief":
      return joinRunParts(failures, since);
    case "test":
      return withStrip(test.runs, failures, dated("", test.at, aged), since, test.flaky && flaky("flaky"));
    case "history":
      return runHistory(entry);
    default:
      return undefined;
  }
}

/** @param {Element} part */
async function fillRuns(part) {
  const key = part.getAttribute("data-runs") ?? "";
  const files = await Catalog.load("runs/index");
  /** @type {NodeRuns} */
  const entry = (await Catalog.load(`runs/${Number.parseInt(key, 16) % files}`))[key] ?? {};
  for (const slot of /** @type {NodeListOf<HTMLElement>} */ (part.querySelectorAll("[data-run]"))) {
    const content = runSlotContent(slot, entry, part.getAttribute("data-old-hours") ?? "");
    if (content) slot.replaceChildren(...content);
  }
  dateStatuses(part, entry);
}

/**
 * Gives the line and each good result's badge the time that it rests on.
 * @param {Element} part
 * @param {NodeRuns} entry
 */
function dateStatuses(part, entry) {
  /** @type {(element: Element, at: number | undefined) => void} */
  const date = (element, at) => {
    if (at === undefined) return;
    element.setAttribute("data-at", new Date(at * RUN_MINUTE).toISOString());
    element.setAttribute("data-old-hours", part.getAttribute("data-old-hours") ?? "");
  };
  if (part.matches(".cat-trust")) return date(part, entry.at);
  for (const badge of part.querySelectorAll(".cat-is-ok")) date(badge, entry.checkedAt ?? entry.ranAt);
  for (const badge of document.querySelectorAll(".cat-is-pass")) {
    date(badge, entry.tests?.[badge.closest("[data-test]")?.getAttribute("data-test") ?? ""]?.at ?? entry.passedAt);
  }
}

showRunTimes();
// If the data cannot be loaded, the page keeps its statuses and its link to the health page, and nothing turns green.
void Promise.allSettled([...document.querySelectorAll("[data-runs]")].map(fillRuns)).then(showStatuses);
setInterval(showStatuses, RUN_MINUTE);
