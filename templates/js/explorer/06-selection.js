// dbt's selection syntax, as catalog/audience/selection has it, for the methods that published facts can answer.

const TERM_METHODS = [
  "tag", "package", "resource_type", "file", "group", "access", "config.materialized", "layer", "dataset", "job",
];
const NAMED_METHODS = ["exposure", "metric", "semantic_model", "saved_query"];
const CRITERION = /^(?<at>@)?(?:(?<up>\d*)\+)?(?:(?<method>[\w.]+):)?(?<value>.*?)(?:\+(?<down>\d*))?$/s;
/** What comes before the selection in a pasted command. */
const COMMAND = /^(?:dbt(?:\s+[a-z]+)+\s+)?(?:--select|--models|-s|-m)[\s=]+/;

/** A fault in what was typed. Its message is for the reader. */
class SelectionError extends Error {}

/** @param {string} pattern @param {string} any What a wildcard may stand for. */
function globSource(pattern, any = ".") {
  return pattern.replace(/\*+|\?|\[!?\w[\w-]*\]|[^\w/]/g, (part) => {
    if (part[0] === "*") return `${part.length > 1 ? "." : any}*`;
    if (part.length > 1) return part.replace("!", "^");
    return part === "?" ? any : `\\${part}`;
  });
}

/** @param {string} source @returns {(text: string | undefined) => boolean} */
function matcherOf(source) {
  try {
    const pattern = new RegExp(`^${source}$`);
    return (text) => text !== undefined && pattern.test(text);
  } catch {
    throw new SelectionError("A range in brackets runs backwards. Write it like [a-z].");
  }
}

/** @param {string} pattern */
function glob(pattern) {
  return matcherOf(globSource(pattern));
}

/** By its name, or by the packages and folders that lead to it. @param {string} value */
function fqnTest(value) {
  const wanted = value.split(".");
  const wild = wanted.findIndex((part) => /[*?[\]]/.test(part));
  const rest = glob(wanted.slice(Math.max(0, wild)).join("."));
  /** @param {string[]} fqn @param {boolean} isVersioned */
  const matches = (fqn, isVersioned) => {
    const [name, parts] = [fqn.at(isVersioned ? -2 : -1), fqn.join(".").split(".")];
    if (name === undefined) return false;
    if (name === value || (isVersioned && fqn.slice(-2).join("_") === wanted.slice(-2).join("_"))) return true;
    const plain = wild < 0 ? wanted : wanted.slice(0, wild);
    if (parts.length < wanted.length || plain.some((part, at) => part !== parts[at])) return false;
    return wild < 0 || rest(parts.slice(wild).join(".")) || (wanted.length === 1 && rest(name));
  };
  return (/** @type {Selectable} */ { fqn = [], isVersioned = false }) =>
    matches(fqn, isVersioned) || matches(fqn.slice(1), isVersioned);
}

/** @param {string} method @param {string} value @returns {(node: Selectable) => boolean} */
function methodTest(method, value) {
  const parts = value.split(".");
  if (method === "fqn") return fqnTest(value);
  if (method === "path") {
    const folder = value.replaceAll("\\", "/").replace(/^\.\/|\/+$/g, "");
    const matches = matcherOf(`${globSource(folder, "[^/]").replaceAll("/.*/", "/(.*/)?")}(/.*)?`);
    return ({ terms }) => matches(terms.path?.[0]);
  }
  if (method === "source") {
    const [inPackage, source, table] = (parts.length > 2 ? parts : ["*", ...parts, "*"]).map(glob);
    return (node) => parts.length < 4 && inPackage(node.terms.package?.[0]) && source(node.source) && table(node.name);
  }
  if (NAMED_METHODS.includes(method)) {
    const [inPackage, named] = ["*", ...parts].slice(-2).map(glob);
    const collected = glob(value);
    return ({ name, terms }) =>
      terms[method]?.some(collected) ??
      (terms.resource_type[0] === method && inPackage(terms.package?.[0]) && named(name));
  }
  if (!TERM_METHODS.includes(method)) {
    const methods = ["fqn", "path", "source", ...NAMED_METHODS, ...TERM_METHODS].sort().join(", ");
    throw new SelectionError(`“${method}:” cannot be used here. The methods are ${methods}.`);
  }
  const matches = glob(value);
  return ({ terms }) => terms[method]?.some(matches) ?? false;
}

/** @param {string} value */
function defaultMethod(value) {
  if (/[/\\]/.test(value)) return "path";
  return /\.(sql|py|csv)$/i.test(value) ? "file" : "fqn";
}

class TypedSelection {
  /** @param {[string, Selectable][]} nodes */
  constructor(nodes) {
    this.nodes = nodes;
    /** @type {string[]} A sentence for each part that matched nothing. */
    this.misses = [];
    /** @type {Set<string>} What was named, rather than reached by `+` or `@`. */
    this.named = new Set();
  }

  /** Spaces make a union, and commas an intersection. @param {string} text */
  async idsOf(text) {
    const [kept, ...excluded] = text.replace(/["'“”]/g, " ").trim().replace(COMMAND, "").split(/--exclude[\s=]+/);
    const ids = kept.trim() ? await this.union(kept) : this.nodes.map(([id]) => id);
    const out = new Set(await this.union(excluded.join(" ")));
    return ids.filter((id) => !out.has(id));
  }

  /** @param {string} text */
  async union(text) {
    const found = [];
    for (const term of text.split(/\s+/).filter(Boolean)) {
      if (term.split(",").includes("")) {
        throw new SelectionError("Write “a b” for either of two, or “a,b” with no space for both at once.");
      }
      const [first, ...rest] = await Promise.all(term.split(",").map((part) => this.criterion(part)));
      found.push([...first].filter((id) => rest.every((other) => other.has(id))));
    }
    return [...new Set(found.flat())];
  }

  /** @param {string} text */
  async criterion(text) {
    const { at, up, method, value, down } = CRITERION.exec(text)?.groups ?? {};
    if (!value) throw new SelectionError(`“${text}” names nothing. Write it like +orders or tag:finance.`);
    const matched = this.match(method?.toLowerCase(), value);
    for (const id of matched) this.named.add(id);
    /** @param {string | undefined} digits */
    const depth = (digits) => (digits === undefined ? 0 : Number(digits || Infinity));
    const below = new Set(await reachFrom(matched, "down", at ? Infinity : depth(down), declaredOn));
    const tested = at ? this.nodes.flatMap(([id, node]) => (below.has(id) && node.testedWith) || []) : [];
    const above = await reachFrom(at ? [...below, ...tested] : matched, "up", at ? Infinity : depth(up), declaredOn);
    return new Set([...above, ...below]);
  }

  /** A bare name that dbt would not find is looked up as the site shows it, in any case. */
  match(/** @type {string | undefined} */ method, /** @type {string} */ value) {
    const where = (/** @type {(node: Selectable) => boolean} */ test) => this.nodes.filter(([, node]) => test(node));
    const lower = value.toLowerCase();
    const matches = glob(lower);
    const shown = (/** @type {string} */ text) => matches(text.toLowerCase());
    let found = where(methodTest(method ?? defaultMethod(value), value));
    if (!found.length && !method) found = where(({ title, name }) => shown(title) || shown(name));
    if (!found.length) {
      const alike = method ? [] : where(({ name }) => name.toLowerCase().includes(lower)).map(([, node]) => node.name);
      const names = [...new Set(alike)].sort((a, b) => a.length - b.length).slice(0, 3);
      const advice = names.length ? ` Try ${names.join(" or ")}.` : "";
      this.misses.push(`Nothing matches “${method ? `${method}:` : ""}${value}”.${advice}`);
    }
    return found.map(([id]) => id);
  }
}
