"""Tells a run with `--empty` by its SQL, for dbt 2, whose results do not list that flag."""

import re
from collections.abc import Mapping

# What dbt puts in place of each `ref` and `source`. Some releases leave out the `where`.
_EMPTIED = re.compile(r"\(select \* from [^()\n]{1,1000}? (?:where false )?limit 0\)")
_READS = re.compile(r"\bfrom\b", re.IGNORECASE)


def reads_no_rows(compiled: Mapping[str, str]) -> bool:
    """Tells whether most of a run's models, given as id and compiled SQL, read emptied tables."""
    models = [sql for id_, sql in compiled.items() if id_.startswith(("model.", "snapshot.")) and _READS.search(sql)]
    return 2 * sum(_EMPTIED.search(sql) is not None for sql in models) > len(models)
