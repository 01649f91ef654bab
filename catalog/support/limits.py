"""The limits on input. Each is far above what real projects bring, so that passing one means a broken file."""

MAX_ARTIFACT_BYTES = 2 * 1024**3
"""One artifact, on disk or downloaded."""

MAX_NESTING = 100
"""Lists and mappings inside one another, in `meta`, `config` or a test's arguments."""

MAX_SQL_CHARS = 2_000_000
"""One model's compiled SQL, for column lineage."""

MAX_MARKUP_NESTING = 200
"""Lists, quotes and HTML tags inside one another, in a description."""

MAX_INVENTORY_BYTES = 1024**3
"""The file that `catalog inventory` writes."""

MAX_COLLECTED_BYTES = 1024**3
"""One file that `catalog collect` writes."""

MAX_EVENT_BYTES = 64 * 1024**2
"""One OpenLineage event, or one JSON list of them."""

MAX_SELECTION_CHARS = 1_000_000
"""One `select` or `exclude`."""

MAX_SELECTORS_BYTES = 5_000_000
"""A project's selectors.yml."""

MAX_SELECTOR_NESTING = 50
"""Unions, intersections and other selectors inside one selector."""
