import re

import pytest

from tests.fixtures.artifacts import doc, model
from tests.fixtures.site import files_of


def test_dbt_routes_lead_to_our_pages_and_anchors(build):
    payments = model("payments", columns=["PAYMENT_ID"])
    text = "[id](#!/model/model.shop.payments#payment_id), [lost](#!/model/model.shop.lost), `[a](#!/model/x)`"
    orders = model("orders", description=text)
    site = build(payments, orders)
    assert 'href="../../model/shop/payments.html#column-payment_id"' in site.html(orders)
    assert "[id](../../model/shop/payments.md#column-payment_id), lost, `[a](#!/model/x)`" in site.markdown(orders)
    assert "there is no model.shop.lost" in site.outcome.err


def test_images_are_copied_and_missing_ones_reported(build, tmp_path):
    (tmp_path / "assets").mkdir()
    (tmp_path / "assets" / "my logo.png").write_bytes(b"picture")
    orders = model(
        "orders", description='![a](assets/my%20logo.png) <img src="assets/my logo.png"> ![b](assets/no.png)'
    )
    site = build(orders, doc("__overview__", "![a](./assets/my%20logo.png)"))
    sources = re.findall(r'<img [^>]*src="([^"]+)"', site.html(orders) + site.html("index.html"))
    assert [source.count("../") for source in sources] == [2, 2, 0]
    assert (site.folder / sources[-1]).read_bytes() == b"picture"
    assert "assets/no.png" in site.outcome.err


def test_no_file_outside_the_project_and_none_but_images_is_read(build, tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "private.png"
    outside.write_bytes(b"PRIVATE")
    (tmp_path / "link.png").symlink_to(outside)
    (tmp_path / "profiles.yml").write_bytes(b"PRIVATE")
    (tmp_path / "profiles.png").symlink_to(tmp_path / "profiles.yml")
    paths = [outside, f"../{outside.parent.name}/private.png", "link.png", "profiles.yml", "profiles.png"]
    site = build(model("orders", description=" ".join(f"![x]({path})" for path in paths)))
    assert not any(b"PRIVATE" in content for content in files_of(site.folder).values())
    assert site.outcome.err.count("the description links to") == len(paths)


def test_prose_that_only_looks_like_a_link_is_left_alone(build):
    orders = model("orders", description="Rows where src = web.\n\n[1]: as the ledger has it")
    site = build(orders)
    assert "Rows where src = web. [1]: as the ledger has it" in site.text(orders)
    assert "links to" not in site.outcome.err


def test_the_root_overview_is_home_and_a_package_has_its_own(build):
    site = build(
        doc("__overview__", "Ours"), doc("__overview__", "Theirs", package="web"),
        doc("__web__", "About web", package="web"), model("visits", package="web"),
    )  # fmt: skip
    assert "Ours" in site.text("index.html")
    assert "Theirs" not in site.text("index.html")
    assert "About web" in site.text("browse/package/web.html")


def test_an_svg_with_a_script_is_not_copied_and_a_footnote_is_no_link(build, tmp_path):
    (tmp_path / "plain.svg").write_text("<svg/>")
    (tmp_path / "active.svg").write_text('<svg onload="x()"/>')
    site = build(model("orders", description="![a](plain.svg) ![b](active.svg)[^1]\n\n[^1]: taxed"))
    assert [path.name.partition(".")[0] for path in site.folder.glob("catalog-assets/*.svg")] == ["plain"]
    assert site.outcome.err.count("Warning") == site.outcome.err.count("holds a script") == 1


def test_a_link_to_a_column_is_broken_only_where_the_columns_are_known(build):
    known = model("known", columns=["id"])
    skipped = model("skipped", "select {{ var('x') }}", compiled_code=None, built=False)
    text = "[a](#!/model/model.shop.known#revenue) [b](#!/model/model.shop.skipped#revenue)"
    errors = build(known, skipped, model("orders", description=text)).outcome.err
    assert "known has no column revenue" in errors
    assert "skipped has no column" not in errors


@pytest.mark.slow
@pytest.mark.parametrize("images", ["false", "true"])
def test_an_audience_gets_no_picture_that_could_show_a_hidden_table(build, tmp_path, images):
    files = {
        "erd.png": "stg_payroll", "guide.pdf": "stg_payroll", "plain.svg": "<svg><text>stg_payroll</text></svg>",
        "drawn.svg": "<svg><path/></svg>", "embeds.svg": '<svg><text/><image href="data:image/png;base64,AA"/></svg>',
    }  # fmt: skip
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    orders = model("orders", description=" ".join(f"[see]({name})" for name in files))
    audiences = f"{{partners: {{exclude: stg_payroll, images: {images}}}}}"
    config = f"site_name: Shop\nplugins:\n  - catalog:\n      audiences: {audiences}\n"
    site = build(orders, model("stg_payroll"), flags=("--all-audiences", "--strict"), config=config)

    def copied(folder):
        return {path.name.partition(".")[0] for path in (tmp_path / folder).glob("catalog-assets/*")} & stems

    stems = {name.partition(".")[0] for name in files}
    assert (copied("site"), copied("site-partners")) == (stems, stems if images == "true" else {"plain"})
    assert ("`images: true`" in site.outcome.err + site.outcome.out) == (images == "false")
