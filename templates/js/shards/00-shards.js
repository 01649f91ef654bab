// Reads the sorted maps that catalog/render/shards.py splits into files.

/** @param {string} start */
function shardFileName(start) {
  let first = 0x811c9dc5;
  let second = 0;
  for (const byte of new TextEncoder().encode(start)) {
    first = Math.imul(first ^ byte, 0x01000193) >>> 0;
    second = (second * 31 + byte) >>> 0;
  }
  return `${first.toString(16)}-${second.toString(16)}`;
}

/**
 * The place of the last item that does not sort after `key`, or -1.
 * @param {string[]} sorted
 * @param {string} key
 */
function placeInSorted(sorted, key) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= key) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

window.CatalogShards = {
  async get(name, key) {
    const starts = await Catalog.load(`${name}/index`);
    const [keys, values] = await Catalog.load(`${name}/${shardFileName(starts[placeInSorted(starts, key)])}`);
    const place = placeInSorted(keys, key);
    return keys[place] === key ? values[place] : undefined;
  },

  async starting(name, prefix, limit) {
    /** @type {string[]} */
    const starts = await Catalog.load(`${name}/index`);
    /** @type {[string, any][]} */
    const entries = [];
    let shard = placeInSorted(starts, prefix);
    do {
      const [keys, values] = await Catalog.load(`${name}/${shardFileName(starts[shard])}`);
      const before = placeInSorted(keys, prefix);
      let at = keys[before] === prefix ? before : before + 1;
      for (; entries.length < limit && keys[at]?.startsWith(prefix); at++) entries.push([keys[at], values[at]]);
    } while (entries.length < limit && starts[++shard]?.startsWith(prefix));
    return entries;
  },
};
