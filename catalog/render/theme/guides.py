"""Hand-written pages: which of them a site gets, and their links into the catalog."""

import html
import logging
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from mkdocs.structure.files import Files
from mkdocs.structure.pages import Page
from mkdocs.utils.meta import get_data

from catalog.audience.links import Linker
from catalog.audience.redact.credentials import mask_credentials
from catalog.model.addresses import GUEST_HOME, HOME, markdown_path, root_from
from catalog.render.exports.folder import exported_files
from catalog.render.site import Guide, Site

log = logging.getLogger("mkdocs.plugins.catalog")
_ROUTE_LINK = re.compile(r'<a href="(#!/[^"]*)"([^<>]*>.*?)</a>', re.DOTALL)
_MARKDOWN_ROUTE_LINK = re.compile(r"\[([^\[\]]*)\]\((#!/[^()\s]*)\)")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_DOC_BLOCK = re.compile(r"\{%[-+]?\s*docs\s+\w+\s*[-+]?%\}")


def keep_publishable(files: Files, audience: str, docs_dir: str, theme_files: Iterable[object]) -> None:
    """Leave out dbt's doc blocks, which often live in docs/ too, and pages that do not name the audience.

    What lies beside those is not for these readers either, so then only the files that a page names are kept.
    """
    _leave_out_exports(files, docs_dir)
    own = [file for file in files if file.src_dir == docs_dir]
    # MkDocs itself reports a page that is not UTF-8, by its name.
    texts = {file: file.content_bytes.decode("utf-8-sig", "replace") for file in own if file.is_documentation_page()}
    pages = {file for file, text in texts.items() if _is_for(text, audience) and not _holds_doc_blocks(text)}
    if audience or len(pages) < len(texts):
        named = unquote("\n".join([*map(texts.__getitem__, pages), *map(str, theme_files)]))
        for file in own:
            if file not in pages and (file in texts or file.src_uri.rpartition("/")[2] not in named):
                files.remove(file)


def _leave_out_exports(files: Files, docs_dir: str) -> None:
    """Leaves exported files out of the site. An export that is kept among the pages may hold what this site hides."""
    exported = exported_files(Path(docs_dir))
    for file in list(files):
        if file.src_dir == docs_dir and Path(docs_dir, file.src_uri) in exported:
            files.remove(file)


def _is_for(text: str, audience: str) -> bool:
    listed = get_data(text.replace("\r\n", "\n"))[1].get("audiences") or []
    return not audience or not {audience, "all"}.isdisjoint(map(str, listed if isinstance(listed, list) else [listed]))


def _holds_doc_blocks(text: str) -> bool:
    return _DOC_BLOCK.search(_CODE.sub("", text)) is not None


def masked(markdown: str, page: Page, site: Site) -> str:
    """Masks a hand-written page. Without credentials, and without the names of what is hidden."""
    if (safe := mask_credentials(markdown)) != markdown:
        log.warning("%s holds what looks like a credential, which is masked in the catalog.", page.file.src_uri)
    return site.mask(safe)


def link_to_catalog(content: str, page: Page, linker: Linker, is_partial: bool) -> str:
    """Follow `#!/model/…` addresses, as in descriptions. In a partial site, a missing target is no fault."""

    def rewrite(match: re.Match[str]) -> str:
        path, cause = linker.route(html.unescape(match[1]))
        if cause and not is_partial:
            log.warning("%s links to %s, but %s.", page.file.src_uri, match[1], cause)
        if not path:
            return match[2].partition(">")[2]
        return f'<a href="{root_from(page.file.dest_uri)}{path}"{match[2]}</a>'

    return _ROUTE_LINK.sub(rewrite, content)


def markdown_twin(page: Page, linker: Linker) -> bytes:
    """The page as it was written, with its `#!/model/…` links leading to the Markdown of those pages."""

    root = root_from(page.file.dest_uri)

    def rewrite(match: re.Match[str]) -> str:
        path, _ = linker.route(match[2])
        return f"[{match[1]}]({root}{markdown_path(path)})" if path else match[1]

    text = (page.markdown or "").replace(f"]({root}{GUEST_HOME})", f"]({root}{markdown_path(HOME)})")
    return _MARKDOWN_ROUTE_LINK.sub(rewrite, text).encode()


def guide_of(page: Page, content: str) -> Guide:
    text = html.unescape(re.sub(r"<[^<>]*>", " ", content))
    return Guide(page.file.dest_uri, html.unescape(str(page.title or page.file.name)), " ".join(text.split()))
