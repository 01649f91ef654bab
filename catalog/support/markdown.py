"""Descriptions, which are GitHub-flavoured Markdown, as safe HTML, safe Markdown and plain text."""

import html
import re
from collections import Counter
from functools import lru_cache
from urllib.parse import quote

import nh3
import pyromark

from catalog.support.limits import MAX_MARKUP_NESTING

ROOT = "catalog-root:/"
"""Stands for the site's root in a description's links, until it is known which page shows them."""

KEPT_TAGS = frozenset(
    """
    a abbr b blockquote br caption cite code dd del details div dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hr i
    img ins kbd li mark ol p pre q s samp small span strike strong sub summary sup table tbody td tfoot th thead tr
    tt u ul var
    """.split()  # noqa: SIM905
)
_DROPPED_TAGS = frozenset(
    """
    audio base body button center col colgroup embed font form head html iframe input link math meta noscript script
    section style svg template textarea video
    """.split()  # noqa: SIM905
)
_PLACEHOLDER = re.compile(
    r"<(a|base|body|button|caption|code|col|details|figure|form|head|input|link|meta|section|summary|table|template"
    r"|var)>",
    re.IGNORECASE,
)
_LEAVES_SITE = re.compile(rf"{ROOT[:-1]}(?!/\w[\w~-]*(?:[/.][\w~-]+)*(?:#|\Z))", re.IGNORECASE)
_CELL_ATTRIBUTES = {"align", "colspan", "rowspan"}
_CLEANER = nh3.Cleaner(
    tags=set(KEPT_TAGS),
    attributes={
        "a": {"href", "title"},
        "abbr": {"title"},
        "details": {"open"},
        "img": {"src", "alt", "title", "width", "height"},
        "ol": {"start"},
        "td": _CELL_ATTRIBUTES,
        "th": _CELL_ATTRIBUTES,
    },
    url_schemes={"http", "https", "mailto", ROOT.partition(":")[0]},
    url_relative="deny",
    attribute_filter=lambda _tag, _name, value: None if _LEAVES_SITE.match("".join(value.split())) else value,
)
_GFM = pyromark.Markdown(
    options=pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_FOOTNOTES
)

_NO_MARKUP = re.compile(r"[^\W\d_][^\n\\`*<>\[&~]*")
_EMPHASIS = re.compile(r"(?<![^\W_])_")
_TIMES = re.compile(r"\*(?:(?<=[^\W_]\*|[)%]\*)(?=[^\W_]|\()|(?<=[a-zA-Z0-9)]\*)\*(?=\d)|(?<=\(\*)(?=\)))")
"""Asterisks that belong to a formula, as in `0.5*a + 0.3*b`, `x**2` or `count(*)`, where GFM would see emphasis.

The pattern starts with the asterisk and then looks back, which is ten times quicker than looking back at every place.
"""
_TIMES_IN_PROSE = re.compile(rf"`[^`]*`|https?://\S+|^(?: {{4}}|\t).*|({_TIMES.pattern})", re.MULTILINE)
_HELD_TIMES = "\ufdd0"  # Unicode keeps it for a program's own use.
_TAG_START = re.compile(r"<(/?)([A-Za-z][^\s/<>]*)")
_TAG = re.compile(r"<[^<>]*>")
_BARE_URL = re.compile(r"<(/?)(a|code|pre)\b[^<>]*>|<[^<>]*>|\b(https?://(?:(?!&[lg]t;|&quot;)[^\s<>\"])+)")
_IMAGE = re.compile(r"<img\b[^<>]*>")
_LINK = re.compile(r'<a href="(https?://[^"]*)"[^<>]*>([^<]*)</a>')
_HEADING = re.compile(r"<(/?)h([1-6])>")
_ANGLES = re.compile(r"<|\]\(|\]:|```|~~~")
# An underscore inside a word is no sign.
_MARKDOWN_SIGNS = re.compile(r"[\\`*\[\]<>|~&#$_](?!(?<=[^\W_]_)[^\W_])")
_LIST_TAG = re.compile(r'<(/?)(ul|ol|li)(?: start="(\d{1,9})")?[^<>]*>')
_NEVER_NESTED = frozenset({"br", "hr", "img", "input", "li", "p", "td", "th", "tr"})
_PLAIN_BREAKS = {"<br>": "\n", "</p>": "\n", "</td><td": " | <td", "</th><th": " | <th", "</div>": "\n"}


def to_html(text: str, root: str = "") -> str:
    """Renders a description as HTML. Safe to put in a page as it is. It loads nothing from another host."""
    rendered = _render(text)
    if rendered.count("<") <= 2 and rendered.startswith("<p>"):
        return rendered
    if "<h" in rendered:
        # A description sits under the page's own two levels of headings.
        rendered = _HEADING.sub(lambda match: f"<{match[1]}h{min(int(match[2]) + 2, 6)}>", rendered)
    if "<table" in rendered:
        rendered = rendered.replace("<table>", '<div class="cat-scroll" tabindex="0"><table>')
        rendered = rendered.replace("</table>", "</table></div>")
    return rendered.replace("<pre>", '<pre tabindex="0">').replace(f'="{ROOT}', f'="{root}')


@lru_cache(maxsize=65536)
def to_plain(text: str) -> str:
    """The words without their markup. Lists keep their bullets or numbers, and links their addresses."""
    if not text or _is_plain(text):
        return text.strip()
    rendered = _render(text)
    if "<a " in rendered:
        rendered = _LINK.sub(lambda match: match[2] if match[1] == match[2] else f"{match[2]} ({match[1]})", rendered)
    if "\n" in rendered or "<br>" in rendered or "<li>" in rendered or "<t" in rendered:
        rendered = rendered.replace("<br>\n", "<br>").replace("<li>\n", "<li>").replace("</li><li>", "\n<li>")
        if "<li>" in rendered:
            rendered = _with_list_marks(rendered)
        for tag, replacement in _PLAIN_BREAKS.items():
            rendered = rendered.replace(tag, replacement)
        return re.sub(r"\n{3,}", "\n\n", html.unescape(_TAG.sub("", rendered))).strip()
    return html.unescape(_TAG.sub("", rendered)).strip()


def _with_list_marks(rendered: str) -> str:
    """Gives each item of a list its bullet or number.

    A bullet, because a spreadsheet would take a leading dash for a formula.
    """
    numbers: list[int | None] = [None]

    def mark(tag: re.Match[str]) -> str:
        if tag[2] == "li" and not tag[1]:
            if (number := numbers[-1]) is None:
                return "• "
            numbers[-1] = number + 1
            return f"{number}. "
        if not tag[1]:
            numbers.append(int(tag[3] or 1) if tag[2] == "ol" else None)
        elif tag[2] != "li" and len(numbers) > 1:
            numbers.pop()
        return ""

    return _LIST_TAG.sub(mark, rendered)


def summary(text: str, limit: int = 180) -> str:
    """The first paragraph as plain text, cut at a word to fit a list."""
    first = " ".join(to_plain(text).partition("\n\n")[0].split())
    return first if len(first) <= limit else first[:limit].rsplit(" ", 1)[0] + "…"


def to_markdown(text: str, root: str = "") -> str:
    """Prepares a description for a Markdown page.

    Safe inside a Markdown page: as written, unless it holds HTML or might spill into what follows it.
    """
    if _ANGLES.search(text) and not _is_self_contained(text):
        text = _TIMES.sub(lambda signs: "&#42;" * len(signs[0]), _render(text))
    elif _TIMES.search(text):
        text = _TIMES_IN_PROSE.sub(lambda match: "\\*" * len(match[1]) if match[1] else match[0], text)
    if ROOT in text:
        text = re.sub(rf"({ROOT}[\w~./-]+)\.html", r"\1.md", text).replace(ROOT, root)
    return text.strip()


def to_markdown_cell(text: str, root: str = "") -> str:
    """The same on one line, for a table. Blocks become HTML, which is all that a cell can hold."""
    text = text.strip()
    if "\n" in text:
        rendered = _render(text)
        if rendered.count("<p>") == 1 and rendered.startswith("<p>") and rendered.endswith("</p>"):
            text = " ".join(text.split())
        else:
            text = re.sub(r"(?s)<pre>.*?</pre>", lambda match: match[0].replace("\n", "<br>"), rendered)
            text = text.replace("\n", " ")
    return to_markdown(text, root).replace("\n", " ").replace("|", "\\|")


@lru_cache(maxsize=4096)
def escape(text: str) -> str:
    """A name or other plain text, so that it stays text in Markdown."""
    return _MARKDOWN_SIGNS.sub(lambda sign: f"\\{sign[0]}", " ".join(text.split()))


def code_span(text: str, in_table: bool = False) -> str:
    if text.isidentifier():
        return f"`{text}`"
    text = " ".join(text.split())
    if in_table:
        text = text.replace("|", "\\|")
    if "`" not in text:
        return f"`{text}`" if text else ""
    fence = _longer_fence(text, 1)
    return f"{fence} {text} {fence}"


def code_block(text: str, language: str = "") -> str:
    fence = _longer_fence(text, 3)
    return f"{fence}{language if language.isalnum() else ''}\n{text.strip()}\n{fence}"


def _longer_fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall(r"`+", text))])


def _is_plain(text: str) -> bool:
    return bool(_NO_MARKUP.fullmatch(text)) and "://" not in text and not ("_" in text and _EMPHASIS.search(text))


@lru_cache(maxsize=4096)
def _render(text: str) -> str:
    held, formulas = _TIMES.subn(_hold, text)
    rendered = _GFM.html(held).strip()
    if formulas:
        rendered = rendered.replace(_HELD_TIMES, "*").replace(quote(_HELD_TIMES), "*")
    if rendered.count("<") > MAX_MARKUP_NESTING and _is_too_deep(rendered):
        return f"<pre>{html.escape(text, quote=False)}</pre>"
    if "://" in rendered:
        rendered = _link_bare_urls(rendered)
    if "<" not in text and "[" not in text and "|" not in text:
        # Without raw HTML, links or tables, the renderer's own output is already safe.
        return rendered
    rendered = rendered.replace('<input disabled="" type="checkbox" checked=""/>', "☑")
    rendered = rendered.replace('<input disabled="" type="checkbox"/>', "☐")
    rendered = re.sub(r'<(t[dh]) style="text-align: (\w+)">', r'<\1 align="\2">', rendered)
    if "<" in text:
        # As in `<schema>.<table>`: with no closing tag, it is a word.
        closed = {name.lower() for slash, name in _TAG_START.findall(rendered) if slash}
        rendered = _PLACEHOLDER.sub(lambda tag: tag[0] if tag[1].lower() in closed else html.escape(tag[0]), rendered)
    return _IMAGE.sub(_own_image, _CLEANER.clean(_TAG_START.sub(_keep_as_text, rendered)))


def _hold(signs: re.Match[str]) -> str:
    return _HELD_TIMES * len(signs[0])


def _is_too_deep(rendered: str) -> bool:
    """Tells whether HTML is nested too deeply.

    The time to parse HTML grows with the square of its depth, in the sanitiser and in a browser.
    """
    unclosed: Counter[str] = Counter()
    depth = 0
    for slash, name in _TAG_START.findall(rendered.lower()):
        if (name in KEPT_TAGS or name in _DROPPED_TAGS) and name not in _NEVER_NESTED:
            step = -min(unclosed[name], 1) if slash else 1
            unclosed[name] += step
            if (depth := depth + step) > MAX_MARKUP_NESTING:
                return True
    return False


def _keep_as_text(match: re.Match[str]) -> str:
    """Escapes what only looks like a tag.

    `array<string>` and `<customer id>` are words, which a sanitiser would drop as unknown tags.
    """
    name = match[2].lower()
    return match[0] if name in KEPT_TAGS or name in _DROPPED_TAGS else f"&lt;{match[1]}{match[2]}"


def _own_image(match: re.Match[str]) -> str:
    """Keeps an image only if it is the site's own.

    An image on another host becomes a link, since showing it would tell that host who reads the page.
    """
    attributes = dict(re.findall(r'(\w+)="([^"]*)"', match[0]))
    source, label = attributes.get("src", ""), attributes.get("alt", "")
    if source.startswith(ROOT):
        return match[0] if "alt" in attributes else match[0].replace("<img", '<img alt=""')
    return f'<a href="{source}" rel="noopener noreferrer">{label or "Image"}</a>' if source else label


def _link_bare_urls(rendered: str) -> str:
    """Makes links of bare addresses. GFM links a bare address; the renderer leaves that to us."""
    depth = 0

    def link(match: re.Match[str]) -> str:
        nonlocal depth
        if match[2]:
            depth += -1 if match[1] else 1
        if not match[3] or depth > 0:
            return match[0]
        url = match[3].rstrip(".,:;!?'")
        if url.count(")") > url.count("("):
            url = url.removesuffix(")")
        return f'<a href="{url}" rel="noopener noreferrer">{url}</a>{match[3][len(url) :]}'

    return _BARE_URL.sub(link, rendered)


def _is_self_contained(text: str) -> bool:
    """Tells whether Markdown can stand in a page as it is.

    No raw HTML, no unsafe address, and no fence or link definition that would reach beyond it.
    """
    if text.count("```") % 2 or text.count("~~~") % 2 or "]:" in text:
        return False
    for event in _GFM.events(text):
        match event:
            case {"Html": _} | {"InlineHtml": _}:
                return False
            case {"Start": {"Link": {"dest_url": str(url)}}} | {"Start": {"Image": {"dest_url": str(url)}}}:
                if not url.startswith(("https://", "http://", "mailto:", ROOT)) or _LEAVES_SITE.match(url):
                    return False
    return True
