// Adds who reads a table to its page: one line at the top, each column's use, the trend, and the tools and dashboards.

const USAGE_DAY = 86_400_000;
const usageDayFormat = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

/** @param {number} count */
function usageQueries(count) {
  return `${count.toLocaleString("en")} ${count === 1 ? "query" : "queries"}`;
}

/** Words a day by the reader's clock. The history's days are in UTC. @param {string} day */
function usageDay(day) {
  const ago = Math.floor((Date.now() - Date.parse(day)) / USAGE_DAY);
  if (ago < 0 || ago > 30) return `on ${usageDayFormat.format(Date.parse(day))}`;
  return ["today", "yesterday"][ago] ?? `${ago} days ago`;
}

/** @param {TableUsage} usage */
function usageSummary({ summary, lastRead, lastDay, hasExactDays }) {
  // Figures that nobody has collected again must not pass for this month's.
  const isOld = lastDay && Date.now() - Date.parse(lastDay) > 3 * USAGE_DAY;
  const end = isOld ? `, up to ${usageDayFormat.format(Date.parse(lastDay))}` : "";
  return `${summary}${end}${lastRead ? `; ${hasExactDays ? "last read" : "last seen"} ${usageDay(lastRead)}` : ""}`;
}

/** @param {(number | null)[]} daily @param {string} lastDay */
function usageTrend(daily, lastDay) {
  const most = Math.max(...daily.map(Number));
  const days = daily.map((_, at) => usageDayFormat.format(Date.parse(lastDay) - (daily.length - 1 - at) * USAGE_DAY));
  const bars = daily.map((count, at) => {
    const title = `${days[at]}: ${count === null ? "no query history" : usageQueries(count)}`;
    const bar = Catalog.el("i", count === null ? { title, class: "cat-uncovered" } : { title });
    if (count !== null) bar.style.height = count ? `max(2px, ${(100 * count) / most}%)` : "0";
    return bar;
  });
  const gaps = daily.includes(null) ? ". Shaded days have no query history" : "";
  const range = `${days[0]} to ${days.at(-1)}, at most ${most.toLocaleString("en")} in a day${gaps}`;
  return Catalog.el(
    "div",
    { class: "cat-chart" },
    Catalog.el("strong", {}, "Queries by day"),
    Catalog.el("div", { class: "cat-chart-bars", role: "img", "aria-label": `Queries by day, ${range}` }, ...bars),
    Catalog.el("div", { class: "cat-muted" }, range),
  );
}

/** @param {NonNullable<TableUsage["consumers"]>} consumers */
function usageConsumers(consumers) {
  const items = consumers.map(([name, path, count]) =>
    Catalog.el(
      "li",
      {},
      path ? Catalog.el("a", { href: Catalog.root + path }, name) : Catalog.el("span", {}, name),
      Catalog.el("span", { class: "cat-muted" }, count === null ? "" : usageQueries(count)),
    ),
  );
  return Catalog.el("div", { class: "cat-readers" }, Catalog.el("strong", {}, "Read by"), Catalog.el("ul", {}, ...items));
}

/** @param {number | null} count @param {string} words @param {number} total */
function usageOfColumn(count, words, total) {
  const text = count ? withCodeSpans(usageQueries(count) + words) : [count === 0 ? "Not queried directly" : "Use not known"];
  return Catalog.el("small", { class: "cat-column-use" }, count ? profileBar(count / total) : "", ...text);
}

/** @param {HTMLElement} section */
async function showUsage(section) {
  /** @type {TableUsage} */
  const usage = await CatalogShards.get("usage", section.dataset.usage ?? "");
  const { queries = 0, daily = [], lastDay = "", consumers = [] } = usage;
  const summary = usageSummary(usage);
  const line = Catalog.el("dd", {}, Catalog.el("a", { href: "#usage" }, summary));
  document.querySelector(".cat-headline dl")?.append(Catalog.el("div", {}, Catalog.el("dt", {}, "Use"), line));
  const readers = consumers.length ? usageConsumers(consumers) : "";
  section.append(
    Catalog.el("p", {}, Catalog.el("strong", {}, `${summary}.`)),
    queries ? Catalog.el("div", { class: "cat-usage" }, usageTrend(daily, lastDay), readers) : "",
    Catalog.el("p", { class: "cat-muted" }, ...withCodeSpans(usage.notes.join(" "))),
  );
  for (const [anchor, [count, words]] of Object.entries(usage.columns ?? {})) {
    document.getElementById(anchor)?.querySelector("td")?.append(usageOfColumn(count, words, queries));
  }
  if (queries) document.querySelector(".cat-columns thead th:nth-child(2)")?.append(" and use");
  for (const [key, words] of Object.entries(usage.joins ?? {})) {
    document.querySelector(`[data-join="${key}"]`)?.append(`: ${words}`);
  }
  section.hidden = false;
  // The rows above a linked one have grown.
  document.querySelector(":target")?.scrollIntoView();
}

const usageSection = document.querySelector("[data-usage]");
// The `shards` bundle comes after this one.
if (usageSection instanceof HTMLElement) {
  const notice = "Its usage could not be loaded. Try reloading the page.";
  const fail = () => {
    usageSection.append(Catalog.el("p", { class: "cat-muted", role: "status" }, notice));
    usageSection.hidden = false;
  };
  queueMicrotask(() => void showUsage(usageSection).catch(fail));
}
