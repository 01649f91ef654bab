"""Short, typed answers about one site, for `catalog show` and `catalog mcp`. They are worded as the pages are."""
