declare var CatalogShards: {
  /** The value at `key` in the map called `name`, if there is one. */
  get(name: string, key: string): Promise<any>;
  /** The first entries whose keys start with `prefix`. */
  starting(name: string, prefix: string, limit: number): Promise<[string, any][]>;
};
