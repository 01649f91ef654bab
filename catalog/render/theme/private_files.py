"""Files among the hand-written pages that are never published, even where a page links to them."""

import re
from pathlib import Path

_NAME = re.compile(
    r"(?:(?:semantic_)?manifest|catalog|run_results|sources|graph_summary|perf_info|profiles)\.json(?:\.\w+)?"
    r"|(?:profiles|dbt_cloud)\.ya?ml(?:\.\w+)?|partial_parse\.\w+|graph\.gpickle|dbt\.log(?:\.\d+)?|.*\.env",
    re.IGNORECASE,
)
# Also in a page of dbt's own docs that has its artifacts built in, where the quotes may be escaped.
_ARTIFACT = re.compile(rb"""dbt_schema_version\\?["']\s*:\s*\\?["']https://schemas\.getdbt\.com""")
_PROFILE = re.compile(rb"""(?:^[ \t]+|[{,][ \t]*)["']?outputs["']?[ \t]*:.*?\btype["']?[ \t]*:""", re.DOTALL | re.M)
_WEB_APP_MANIFEST = re.compile(rb'"(?:start_url|icons)"\s*:')
_MOST_READ = 16 * 1024**2


def is_dbts_own(path: Path) -> bool:
    """Tells whether a file is one of dbt's artifacts or profiles, by its name or else by what it holds."""
    with path.open("rb") as file:
        # Windows PowerShell saves text as UTF-16.
        start = file.read(_MOST_READ).replace(b"\0", b"")
    if b"dbt_schema_version" in start and _ARTIFACT.search(start):
        return True
    if _NAME.fullmatch(path.name):
        return not (path.name == "manifest.json" and _WEB_APP_MANIFEST.search(start))
    is_settings = not {".yml", ".yaml", ".txt"}.isdisjoint(map(str.lower, path.suffixes))
    return is_settings and _PROFILE.search(start, 0, 100_000) is not None
