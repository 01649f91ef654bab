"""Point the links and images in descriptions at the site's own pages and files."""

import html
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from catalog.audience.masking import TextMasker
from catalog.model.addresses import HOME, asset_path, column_anchors, index_page, node_page
from catalog.model.catalog import Catalog, Project
from catalog.model.columns import ColumnFinder
from catalog.model.details import SourceDetails
from catalog.model.nodes import Node
from catalog.read.inputs.project_file import ProjectFile
from catalog.support.frozen import Frozen, replace
from catalog.support.markdown import ROOT
from catalog.support.reporter import Reporter
from catalog.support.wording import listed

_ASSET_SUFFIXES = {".avif", ".gif", ".jpeg", ".jpg", ".pdf", ".png", ".svg", ".webp"}
_SCRIPT = re.compile(r"<(?:\w+:)?script|\son[a-z]+\s*=|javascript:", re.IGNORECASE)
_ADDRESS = re.compile(
    r"""(?P<code>```.*?```|`[^`\n]*`)
    | (?P<before>\]\([ \t]*<?|^[ ]{0,3}\[(?!\^)[^\]\n]{1,200}\]:[ \t]*<?|\b(?:href|src)[ ]?=[ ]?["']?)
      (?P<url>(?<=[<"'])[^<>"'\n]+|(?:[^\s<>"'()]|\([^\s()]*\))+)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_EMBEDDED = re.compile(rb"base64|<image|mxfile|plantuml|[A-Za-z0-9+/]{200}")
_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+:|//", re.IGNORECASE)
_GONE = "gone:"
_GONE_LINK = re.compile(rf"!?\[([^\[\]]*)\]\([ \t]*<?{_GONE}[^()]*\)")
_TABS = {"", "description", "details", "columns", "code", "sql", "depends_on", "referenced_by"}


class BrokenLink(Frozen, frozen=True):
    node_id: str
    """Empty for a project's overview."""
    column: str
    url: str
    cause: str


class Linker:
    """Rewrites one catalog's descriptions, and gathers the files that they show and the links that lead nowhere."""

    def __init__(self, catalog: Catalog, home: str = HOME, *, only_maskable: bool = False) -> None:
        """With `only_maskable`, a file is left out unless a name in it can be masked."""
        self.catalog = catalog
        self.home = home
        self.files: dict[str, bytes] = {}
        self.left_out: set[str] = set()
        self._only_maskable = only_maskable
        self.broken: list[BrokenLink] = []
        self._packages = {node.package for node in catalog.nodes.values() if node.listed}
        self._packages_folder = cache(lambda project: ProjectFile(project).packages_folder)

    def relinked(self) -> Catalog:
        catalog = self.catalog
        tests = {
            test.id: replace(test, description=self._text(test.description, test.project, test.package, test.table_id))
            for test in catalog.tests.values()
            if test.description
        }
        return replace(
            catalog,
            nodes={id_: self._node(node) for id_, node in catalog.nodes.items()},
            projects={name: self._project(project) for name, project in catalog.projects.items()},
            tests={**catalog.tests, **tests},
        )

    def as_published(self, text: str, node: Node) -> str:
        """Gives a description of the node or of one of its columns, with its links rewritten."""
        return self._text(text, node.project, node.package, node.id)

    def route(self, url: str, project: str = "") -> tuple[str, str]:
        """The page for one of dbt's own `#!/model/…` addresses (empty if none), and what is wrong with it."""
        route, _, anchor = unquote(url.partition("#!/")[2]).partition("#")
        kind, _, name = route.partition("?")[0].rstrip("/").partition("/")
        if kind == "overview":
            known = name in self._packages
            return (index_page("package", name) if known else self.home), ""
        nodes = self.catalog.nodes
        test = self.catalog.tests.get(name)
        node = nodes.get(name) or nodes.get(f"{project}:{name}") or (test and nodes.get(test.table_id))
        if kind == "source_list" and any(self._sources_named(name)):
            return index_page("kind", "source"), ""
        if not node:
            return "", f"there is no {name or route} in the catalog"
        names = [column.name for column in node.columns]
        if column := ColumnFinder(names).find(anchor):
            return f"{node_page(node.id)}#{column_anchors(names)[column]}", ""
        is_wrong = node.has_known_columns and anchor not in _TABS
        return node_page(node.id), f"{node.title} has no column {anchor}" if is_wrong else ""

    def names_another_package(self, url: str) -> bool:
        """Tells whether an address such as `#!/model/model.shop.orders` names a package that the catalog lacks."""
        parts = url.split(".")
        return len(parts) > 2 and parts[1] not in self._packages

    def _sources_named(self, name: str) -> Iterator[bool]:
        for node in self.catalog.nodes.values():
            yield isinstance(node.details, SourceDetails) and node.details.source_name == name

    def _project(self, project: Project) -> Project:
        overviews = {name: self._text(text, project.name, name) for name, text in project.package_overviews.items()}
        overview = self._text(project.overview, project.name, project.root_package)
        return replace(project, overview=overview, package_overviews=overviews)

    def _node(self, node: Node) -> Node:
        where = node.project, node.package, node.id
        if node.description:
            node = replace(node, description=self._text(node.description, *where))
        if isinstance(node.details, SourceDetails) and node.details.source_description:
            text = self._text(node.details.source_description, *where)
            node = replace(node, details=replace(node.details, source_description=text))
        if _may_link("\n".join([column.description for column in node.columns])):
            columns = (replace(c, description=self._text(c.description, *where, c.name)) for c in node.columns)
            node = replace(node, columns=tuple(columns))
        return node

    def _text(self, text: str, project: str, package: str, node_id: str = "", column: str = "") -> str:
        if not _may_link(text):
            return text

        def rewrite(match: re.Match[str]) -> str:
            url = match["url"]
            if not url or (_HAS_SCHEME.match(url) and not url.startswith("//")) or not _is_link(match, text):
                return match[0]
            if url.startswith(("//", "www.")):
                return f"{match['before']}https://{url.lstrip('/')}"
            if url.startswith("#") and "#!/" not in url:
                return match["before"] + _GONE
            path, cause = self.route(url, project) if "#!/" in url else self._asset(url, project, package)
            if cause:
                self.broken.append(BrokenLink(node_id, column, url, cause))
            return match["before"] + (ROOT + path if path else _GONE)

        return _GONE_LINK.sub(r"\1", _ADDRESS.sub(rewrite, text))

    def _asset(self, url: str, project_name: str, package: str) -> tuple[str, str]:
        relative = Path(unquote(re.split(r"[?#]", url)[0]).replace("\\", "/").lstrip("/"))
        if relative.suffix.lower() not in _ASSET_SUFFIXES:
            return "", "it is not a web address, a page of the catalog or an image"
        project = self.catalog.projects.get(project_name)
        if not project or not project.folder:
            return "", "the dbt project is not at hand; set project_dir in mkdocs.yml"
        folder = Path(project.folder).resolve()
        for base in (folder, self._packages_folder(folder) / package, folder / "target"):
            try:
                file = (base / relative).resolve()
                if file.is_relative_to(folder) and file.suffix.lower() in _ASSET_SUFFIXES:
                    content = file.read_bytes()
                    # Opened on its own, an SVG runs its scripts as the site.
                    if relative.suffix.lower() == ".svg" and _SCRIPT.search(html.unescape(content.decode("latin-1"))):
                        return "", "that image holds a script"
                    if self._only_maskable and not _is_maskable(relative, content):
                        self.left_out.add(relative.as_posix())
                        return "", ""
                    path = asset_path(relative.stem, relative.suffix.lower(), content)
                    self.files[path] = content
                    return path, ""
            except (OSError, ValueError, RuntimeError):
                continue
        return "", "there is no such file inside the dbt project"


def _is_maskable(path: Path, content: bytes) -> bool:
    """Only plain text in an SVG can be masked, and not letters drawn as shapes, or an embedded picture or source."""
    return path.suffix.lower() == ".svg" and b"<text" in content and not _EMBEDDED.search(content)


def masked_drawings(images: Mapping[str, bytes], masker: TextMasker) -> dict[str, bytes]:
    """Masks the text of each SVG, which is as likely to name a hidden table as the description that shows it."""
    return {
        path: masker.mask(content.decode(errors="surrogateescape"), "asset").encode(errors="surrogateescape")
        if path.endswith(".svg")
        else content
        for path, content in images.items()
    }


def _may_link(text: str) -> bool:
    folded = text.casefold()
    return "](" in text or "]:" in text or "#!/" in text or "href" in folded or "src" in folded


def _is_link(match: re.Match[str], text: str) -> bool:
    """Tells a real link from text that only looks like one.

    `src = raw` in a sentence is no attribute, and `[1]: see below` is no link definition.
    """
    before = match["before"].strip()
    if before.startswith("]"):
        return True
    if before.startswith("["):
        rest = text[match.end() : match.end() + 200].partition("\n")[0].strip(" >")
        return not rest or rest[0] in "\"'("
    earlier = text[max(0, match.start() - 500) : match.start()]
    return earlier.rfind("<") > earlier.rfind(">")


def relinked(
    visible: Catalog, whole: Catalog, home: str, reporter: Reporter, *, only_maskable: bool = False
) -> tuple[Catalog, dict[str, bytes]]:
    """Gives the visible catalog with its links rewritten, and the files that they show. Warns of broken ones."""
    linker = Linker(visible, home, only_maskable=only_maskable)
    linked = linker.relinked()
    if linker.left_out:
        reporter.note(
            f"An audience's site leaves out {listed(sorted(linker.left_out), 3)}, since a picture or a PDF may show a "
            "hidden table. If none does, set `images: true` for the audience in mkdocs.yml."
        )
    uncut = Linker(whole)
    with reporter.by_cause() as causes:
        # A doc block comes first, as it is where the link is to be corrected.
        for link in sorted(linker.broken, key=lambda link: not _is_in_doc_block(link, visible)):
            # A link to something that is hidden is not broken.
            if "#!/" not in link.url or uncut.route(link.url)[1]:
                where = ", column ".join(filter(None, (link.node_id, link.column))) or "The overview"
                causes.warn(where, f": the description links to {link.url}, but {link.cause}.")
    return linked, linker.files


def _is_in_doc_block(link: BrokenLink, catalog: Catalog) -> bool:
    return link.node_id in catalog.nodes and catalog.nodes[link.node_id].kind in ("doc", "term")


def broken_links(catalog: Catalog) -> list[BrokenLink]:
    linker = Linker(catalog)
    linker.relinked()
    return linker.broken
