"""`catalog export`: the catalog as files, without a site."""
