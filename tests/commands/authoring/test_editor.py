"""The editor, on YAML in many styles. In each, « and » hold what an edit removes, and ‹ and › what it adds."""

import os
import re
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from catalog.commands.authoring.editor import NotWrittenError, YamlEditor
from catalog.commands.authoring.files import ProjectFiles, write_all
from catalog.support.errors import CatalogError

STYLES = {
    "plain": """\
version: 2
models:
  - name: orders
    description: «Old.»‹New.›
    columns:
      - name: id‹
        description: Key.›
        tests: [unique]‹
      - name: total›
""",
    "lists not indented": """\
models:
- name: orders
  description: «Old.»‹New.›
  columns:
  - name: id‹
    description: Key.
  - name: total›
seeds: []
""",
    "four spaces and wide dashes": """\
models:
    -   name: orders
        description:   «'Old.'»‹'New.'›
        columns:
            -   name: id‹
                description: Key.
            -   name: total›
""",
    "comments everywhere": """\
# größe 订单 😀
---
models:  # all
  # first
  - name: orders # ours
    description: «"Old \\" # x"»‹"New."›   # keep me
    columns:
      - name: id  # the key‹
        description: Key.›
        tests:
          - unique
          # - not_null‹
      - name: total›

  # next
  - name: other
...
""",
    "folded": """\
models:
  - name: orders
    description: «>»‹>-› # why
      «Old

      text.»‹New.›

    columns:
      - name: id‹
        description: Key.
      - name: total›
""",
    "literal, last in the file": """\
models:
  - name: orders
    columns:
      - name: id‹
        description: Key.
      - name: total›
    description: «|+»‹|-›
      «# Old
        text»‹New.›""",
    "flow": "models: [{name: orders, description: «Old»‹New.›, columns: [{name: id‹, description: Key.›, tests: [a]}"
    "‹, {name: total}›, ]}]\n",
    "flow rows": """\
models:
  - name: orders
    description: «~»‹New.›
    columns:
      - {name: id‹, description: Key.›}  # one‹
      - {name: total}›
""",
    "json": """\
{
\t"models": [{
\t\t"name": "orders", "description": «"Old"»‹"New."›,
\t\t"columns": [{"name": "id"‹, "description": "Key."›}‹, {"name": "total"}›]
\t}]
}
""",
    "anchors": """\
anchors:
  - &text Old.
  - &id {name: id, tests: [unique]}
models:
  - name: orders
    description: «*text»‹New.›
    columns:
      - «*id»‹<<: *id
        description: Key.
      - name: total›
""",
    "merged keys": """\
anchors:
  - &base
    description: Old.
models:
  - <<: *base
    name: orders
    columns:
      - name: id‹
        description: Key.
      - name: total
    description: New.›
""",
    "an anchor that nothing uses, and a tag": """\
models:
  - &orders
    name: orders
    description: &text !!str «Old.»‹New.›
    columns: &columns
    - name: id‹
      description: Key.
    - name: total›
""",
    "spaced, with empty values": """\
models:

  - name: orders
    description:‹ New.› # todo

    columns:

      - name: id
        description:‹ Key.›

      - name: day‹

      - name: total›


""",
    "text on the next lines": """\
models:
  -
    description:
      «Old text
      on two lines.»‹New.›
    "name": orders
    columns:
      -
        name: id‹
        description: Key.
      - name: total›""",
}
MODEL = ("models", 0)
in_each_style = pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)


def before_and_after(marked):
    return (re.sub(dropped, "", marked, flags=re.DOTALL) for dropped in ("‹.*?›|[«»]", "«.*?»|[‹›]"))


def edited(text, description="New.", column="Key."):
    editor = YamlEditor(text, "schema.yml")
    editor.set((*MODEL, "description"), description, after="name")
    editor.set((*MODEL, "columns", 0, "description"), column, after="name")
    editor.extend((*MODEL, "columns"), [{"name": "total"}])
    return editor.edited_text()


@in_each_style
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_nothing_changes_outside_the_edit(style, line_end):
    before, after = before_and_after(style.replace("\n", line_end))
    assert edited(before) == after


PIECES = [
    "a",
    "no",
    "1",
    " ",
    "  ",
    "\n",
    "\t",
    ": ",
    " #",
    "'",
    '"',
    "\\",
    "- ",
    "{",
    "]",
    ",",
    "*",
    "é😀",
    "\x85",
    "\u2028",
]
texts = st.lists(st.sampled_from([*PIECES, "word " * 30]) | st.text(max_size=3), max_size=6).map("".join)


@given(st.sampled_from(list(STYLES.values())), texts, texts)
def test_any_text_reads_back_and_the_comments_stay(style, description, column):
    before, after = before_and_after(style)
    meant = yaml.load(after, yaml.CSafeLoader)
    model = meant["models"][0]
    model["description"], model["columns"][0]["description"] = description, column

    result = edited(before, description, column)

    assert yaml.load(result, yaml.CSafeLoader) == meant
    assert all(comment in result for comment in re.findall(r"# .*", after))


@pytest.mark.parametrize(
    "marked",
    [
        "‹models:\n  - name: a\n›",
        "# empty‹\nmodels:\n  - name: a\n›",
        "---\n‹models:\n  - name: a\n›",
        "models: # none‹\n  - name: a›\nseeds:\n",
        "models:« []»‹\n  - name: a›\n",
        "seeds:\n- name: b\n  description: |\n    Last.‹\nmodels:\n- name: a›",
    ],
)
def test_a_list_is_started_wherever_there_is_none(marked):
    before, after = before_and_after(marked)
    editor = YamlEditor(before, "schema.yml")
    editor.extend(("models",), [{"name": "a"}])
    assert editor.edited_text() == after


def test_a_comment_below_is_not_swallowed_by_a_block():
    editor = YamlEditor("a: old\n      # why\nb: 1\n", "schema.yml")
    editor.set(("a",), "two\nlines")
    assert editor.edited_text() == 'a: "two\\nlines"\n      # why\nb: 1\n'


@pytest.mark.parametrize(
    ("marked", "keys", "value"),
    [
        ("a: [‹{name: id}›\n  # - name: old\n]\n", ("a",), [{"name": "id"}]),
        ("a: {‹b: new› # why\n}\n", ("a", "b"), "new"),
        ("a: &unused # why\n  «old»‹new›\n", ("a",), "new"),
        ("a:\n  b: |+\n    kept\n\n\n‹  c: new\n›d: 1\n", ("a", "c"), "new"),
    ],
)
def test_comments_and_blank_lines_inside_a_value_stay(marked, keys, value):
    before, after = before_and_after(marked)
    editor = YamlEditor(before, "schema.yml")
    editor.set(keys, value)
    assert editor.edited_text() == after


def test_what_an_anchor_shares_is_left():
    text = "models:\n- &a\n  name: a\n  columns: &c [{name: id}]\n- {name: b, columns: *c}\n- {<<: *a, name: c}\n"
    editor = YamlEditor(text, "schema.yml")
    for model in range(3):
        with pytest.raises(NotWrittenError, match="anchor &"):
            editor.set(("models", model, "columns", 0, "description"), "Key.")
        with pytest.raises(NotWrittenError, match="anchor &"):
            editor.extend(("models", model, "columns"), [{"name": "total"}])
    assert editor.edited_text() == text


def test_yaml_that_would_read_otherwise_is_refused():
    editor = YamlEditor("{a, b: 1}", "schema.yml")
    editor.set(("a",), "text")
    with pytest.raises(CatalogError, match="cannot be edited safely"):
        editor.edited_text()


def changes_to(folder, *names):
    files = ProjectFiles(folder)
    for name in names:
        files.yaml(name).set(("a",), "new")
    return files.changes()


def test_a_file_keeps_its_bom_its_mode_and_its_link(tmp_path):
    real = tmp_path / "real.yml"
    real.write_bytes(b"\xef\xbb\xbfb: 1\na: old\r\n")
    real.chmod(0o640)
    (tmp_path / "link.yml").symlink_to(real)
    write_all(changes_to(tmp_path, "link.yml"))
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"\xef\xbb\xbfb: 1\na: new\r\n", 0o640)
    assert (tmp_path / "link.yml").is_symlink()


@pytest.mark.parametrize("fault", ["disk", "read-only", "edited meanwhile"])
def test_all_files_change_or_none(tmp_path, monkeypatch, fault):
    for name in ("a.yml", "c.yml"):
        (tmp_path / name).write_text("a: old\n")
    changes = changes_to(tmp_path, "a.yml", "b.yml", "c.yml")

    def replace(source, target):
        if target.name == "c.yml":
            raise OSError(5, "Input/output error")
        os.rename(source, target)  # noqa: PTH104

    if fault == "disk":
        monkeypatch.setattr(Path, "replace", replace)
    elif fault == "read-only":
        (tmp_path / "c.yml").chmod(0o444)
    else:
        (tmp_path / "c.yml").write_text("a: theirs\n")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(CatalogError):
        write_all(changes)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
