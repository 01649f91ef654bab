import base64
import hashlib
import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.commands.publish.contents import Contents
from catalog.commands.publish.plan import plan_publish
from catalog.commands.publish.record import Published, PublishRecord
from catalog.render.writing.record import SiteRecord
from catalog.support.errors import CatalogError
from tests.commands.publish.sites import FILES, make_site
from tests.commands.publish.wire import answer, failing, intercept, refusal, writes_of

RECORD = ".catalog-publish.json"
NEXT = {path: content for path, content in FILES.items() if "orders" not in path and "assets" not in path} | {
    "index.html": b"<h1>New home</h1>",
    "model/shop/items.html": b"<h1>items</h1>",
    "catalog-assets/catalog.abcdefabcd.js": b"// new code",
}


def contents(bucket, prefix="docs/"):
    return {key.removeprefix(prefix): bucket.get(key) for key in bucket.keys(prefix) - {prefix + RECORD}}


def test_only_the_builds_files_are_published_and_none_is_public(bucket, site, publisher_for):
    (site.folder / ".env").write_text("SECRET=1")
    publisher_for().sync(site)
    assert contents(bucket) == FILES
    grants = bucket.client.get_object_acl(Bucket=bucket.name, Key="docs/index.html")["Grants"]
    assert [grant["Grantee"]["Type"] for grant in grants] == ["CanonicalUser"]


def test_types_and_cache_rules(bucket, tmp_path, publisher_for):
    forever = "max-age=31536000, immutable"
    expected = {
        "index.html": ("text/html; charset=utf-8", "no-cache"),
        "a.md": ("text/markdown; charset=utf-8", "no-cache"),
        "a.csv": ("text/csv; charset=utf-8", "no-cache"),
        "año 1+1.PNG": ("image/png", "no-cache"),
        "logo.svg": ("image/svg+xml", "no-cache"),
        "exports/catalog.xlsx": ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "no-cache"),
        "catalog-data/runs.0123456789.js": ("text/javascript; charset=utf-8", "no-cache"),
        "catalog-assets/catalog.0123456789.css": ("text/css; charset=utf-8", forever),
        "assets/stylesheets/main.484c7ddc.min.css": ("text/css; charset=utf-8", forever),
    }
    site = make_site(tmp_path / "site", dict.fromkeys(expected, b"x"))
    publisher_for().sync(site)
    heads = {path: bucket.client.head_object(Bucket=bucket.name, Key=f"docs/{path}") for path in expected}
    assert {path: (head["ContentType"], head["CacheControl"]) for path, head in heads.items()} == expected
    assert publisher_for().plan(site).is_empty


def test_a_republish_writes_nothing_at_all(site, publisher_for):
    publisher_for().sync(site)
    again = publisher_for()
    writes = writes_of(again)
    assert again.sync(site).unchanged == len(FILES)
    assert writes == []


def test_new_pages_go_before_all_that_links_to_them_and_deletions_last(bucket, site, tmp_path, publisher_for):
    publisher_for().sync(site)
    publisher = publisher_for()
    writes = writes_of(publisher)
    files = NEXT | {"catalog-data/search.js": b"// items", "catalog-data/search/items.js": b"// items"}
    publisher.sync(make_site(tmp_path / "next", files))
    assert [path or name for name, path in writes if "lease" not in path] == [
        RECORD,
        "catalog-assets/catalog.abcdefabcd.js",
        "model/shop/items.html",
        "catalog-data/search/items.js",
        "catalog-data/search.js",
        "index.html",
        "DeleteObjects",
        "DeleteObjects",
        RECORD,
    ]
    assert contents(bucket) == files


def test_every_upload_carries_the_checksum_that_object_lock_needs(site, publisher_for):
    def demand_a_checksum(request, **_):
        md5 = base64.b64encode(hashlib.md5(request.body.getvalue()).digest())
        return None if request.headers.get("Content-MD5") == md5 else refusal(400, "InvalidRequest")

    publisher = publisher_for()
    publisher.folder.client.meta.events.register("before-send.s3.PutObject", demand_a_checksum)
    assert len(publisher.sync(site).uploads) == len(FILES)
    publisher.folder.bucket.write("history.json", b"{}")


def test_over_a_thousand_objects_a_fault_in_mid_upload_and_other_peoples_files(bucket, tmp_path, publisher_for):
    theirs = {"docs/notes.txt", "docs/model/theirs.html", "docs-old/index.html", "index.html"}
    for key in theirs:
        bucket.put(key, b"theirs")
    files = {f"model/m{number}.html": b"%d" % number for number in range(1010)} | FILES
    large = make_site(tmp_path / "large", files)
    count = itertools.count()
    broken = intercept(
        publisher_for(), lambda name, path: refusal() if ".html" in path and next(count) >= 100 else None
    )
    with pytest.raises(CatalogError, match=r"Could not write s3://.*InternalError"):
        broken.sync(large)
    plan = publisher_for().sync(large)
    assets = [path for path in files if not path.endswith(".html") and not path.startswith("catalog-data/")]
    assert plan.unchanged == len(assets) + 100
    assert bucket.keys() == theirs | {f"docs/{path}" for path in [*files, RECORD]}

    assert len(publisher_for().sync(make_site(tmp_path / "small")).deletions) == 1010
    assert bucket.keys() == theirs | {f"docs/{path}" for path in [*FILES, RECORD]}
    assert {bucket.get(key) for key in theirs} == {b"theirs"}


@pytest.mark.parametrize("writes_before_the_fault", range(7))
def test_a_publish_that_stops_at_any_step_is_put_right_by_the_next(
    bucket, site, tmp_path, publisher_for, writes_before_the_fault
):
    publisher_for().sync(site)
    count = itertools.count()

    def break_in_time(name, path):
        is_write = name.startswith(("Put", "Del")) and "lease" not in path
        return refusal() if is_write and next(count) >= writes_before_the_fault else None

    with pytest.raises(CatalogError):
        intercept(publisher_for(), break_in_time).sync(make_site(tmp_path / "next", NEXT))
    publisher_for().sync(site)
    assert contents(bucket) == FILES
    assert json.loads(bucket.get(f"docs/{RECORD}"))["finished"]


def test_a_write_whose_answer_was_lost_counts_as_done(publisher_for):
    folder = publisher_for().folder
    assert folder.write("a", b"1", replacing=None) == folder.write("a", b"1", replacing=None)
    with pytest.raises(CatalogError, match="someone else"):
        folder.write("a", b"2", replacing=None)


def test_objects_lost_or_altered_in_the_bucket_are_restored_aloud(bucket, site, publisher_for):
    publisher_for().sync(site)
    bucket.client.delete_object(Bucket=bucket.name, Key="docs/404.html")
    bucket.put("docs/index.html", b"edited")
    publisher = publisher_for()
    assert sorted(publisher.sync(site).uploads) == ["404.html", "index.html"]
    assert contents(bucket) == FILES
    assert ["index.html" in warning for warning in publisher.reporter.warnings] == [True]


def test_a_path_that_someone_else_has_since_written_is_not_deleted(bucket, site, tmp_path, publisher_for):
    publisher_for().sync(site)
    with pytest.raises(CatalogError):
        failing(publisher_for(), "PutObject", "x.html").sync(make_site(tmp_path / "x", FILES | {"x.html": b"x"}))
    theirs = {"model/shop/orders.md": b"theirs", "x.html": b"theirs"}
    for path, content in theirs.items():
        bucket.put(f"docs/{path}", content)
    publisher_for().sync(make_site(tmp_path / "next", NEXT))
    assert contents(bucket) == NEXT | theirs


def test_a_file_that_appears_in_mid_publish_is_not_overwritten(bucket, site, publisher_for):
    def get_there_first(name, path):
        if (name, path) == ("PutObject", "index.html"):
            bucket.put("docs/index.html", b"theirs")

    with pytest.raises(CatalogError, match="someone else"):
        intercept(publisher_for(), get_there_first).sync(site)
    assert bucket.get("docs/index.html") == b"theirs"


def test_files_in_the_way_are_replaced_only_on_request(bucket, site, publisher_for):
    bucket.put("docs/index.html", b"dbt docs")
    bucket.put("docs/manifest.json", b"{}")
    with pytest.raises(CatalogError, match=r"index\.html.*--take-over"):
        publisher_for().sync(site)
    assert bucket.keys() == {"docs/index.html", "docs/manifest.json"}
    publisher_for(take_over=True).sync(site)
    assert contents(bucket) == FILES | {"manifest.json": b"{}"}


@pytest.mark.parametrize(
    ("identity", "advice"),
    [
        ({"projects": ("stock",)}, "another prefix"),
        ({"audience": "finance"}, "another prefix"),
        ({"projects": ("shop", "payroll")}, "added or dropped a project"),
    ],
)
def test_another_site_is_replaced_only_on_request(bucket, site, tmp_path, publisher_for, identity, advice):
    publisher_for().sync(site)
    other = make_site(tmp_path / "other", NEXT, **identity)
    with pytest.raises(CatalogError, match=f"holds the catalog of shop, and this is .*{advice}"):
        publisher_for().sync(other)
    assert contents(bucket) == FILES
    publisher_for(take_over=True).sync(other)
    assert contents(bucket) == NEXT


@pytest.mark.parametrize(("first", "second"), [("a", "a/b/c"), ("a/b/c", "a"), ("", "a"), ("a", "")])
@pytest.mark.parametrize("audiences", [("", "finance"), ("finance", "")])
def test_an_audience_is_never_inside_or_around_another_site(tmp_path, publisher_for, first, second, audiences):
    one, other = (make_site(tmp_path / f"for-{name}", {"index.html": b"x"}, audience=name) for name in audiences)
    publisher_for(first).sync(one)
    with pytest.raises(CatalogError, match="side by side"):
        publisher_for(second, take_over=True).sync(other)


def test_a_copy_inside_the_site_survives_its_publishes(bucket, site, tmp_path, publisher_for):
    publisher_for().sync(site)
    publisher_for("docs/pr-1").sync(site)
    publisher_for().sync(make_site(tmp_path / "next", NEXT))
    publisher_for().sync(None)
    assert contents(bucket, "docs/pr-1/") == FILES


def test_rights_to_the_prefix_alone_are_enough(bucket, site, publisher_for):
    """S3 then answers 403 for anything outside it, and may for what is absent inside it."""

    def deny(name, path):
        is_absent = name == "GetObject" and not bucket.keys(f"a/docs/{path}")
        return refusal(403, "AccessDenied") if is_absent else None

    intercept(publisher_for("a/docs"), deny).sync(site)
    assert contents(bucket, "a/docs/") == FILES
    with pytest.raises(CatalogError, match=r"Could not read .*AccessDenied"):
        failing(publisher_for("a/docs"), "GetObject", RECORD, 403, "AccessDenied").sync(site)


def test_a_store_that_refuses_batch_deletes_gets_single_ones(bucket, site, tmp_path, publisher_for):
    publisher_for().sync(site)
    failing(publisher_for(), "DeleteObjects", None, 400, "MissingContentMD5").sync(make_site(tmp_path / "next", NEXT))
    assert contents(bucket) == NEXT


def test_a_key_that_a_batch_could_not_delete_is_reported_and_not_forgotten(bucket, site, publisher_for):
    publisher_for().sync(site)
    partly = "<DeleteResult><Error><Key>docs/index.html</Key><Code>AccessDenied</Code></Error></DeleteResult>"
    publisher = intercept(publisher_for(), lambda name, _: answer(200, partly) if name == "DeleteObjects" else None)
    with pytest.raises(CatalogError, match=r"Could not delete .*index\.html"):
        failing(publisher, "DeleteObject", "index.html", 403, "AccessDenied").sync(None)
    publisher_for().sync(None)
    assert bucket.keys() == set()


def test_a_site_rebuilt_in_mid_publish_is_not_mixed_in(bucket, site, publisher_for):
    (site.folder / "index.html").write_text("rebuilt")
    with pytest.raises(CatalogError, match=r"index\.html has changed"):
        publisher_for().sync(site)
    assert not bucket.keys("docs/index.html")


versions = st.dictionaries(st.sampled_from(["a.html", "b.html", "c.js", "d.csv", "e.html"]), st.sampled_from("123"))


@given(wanted=versions, ours=versions, theirs=versions)
def test_any_plan_reaches_the_site_with_the_fewest_writes_and_deletes_only_ours(wanted, ours, theirs):
    owned = {path: Published(sha256, "etag") for path, sha256 in ours.items()}
    found = Contents(dict.fromkeys(ours | theirs, "etag"), PublishRecord(1, ("p",), "", owned), "etag", owned)
    plan = plan_publish(SiteRecord(1, ("p",), "", wanted), found)
    kept = {path: sha256 for path, sha256 in ours.items() if path not in plan.deletions}
    assert kept | {path: wanted[path] for path in plan.uploads} == wanted
    assert all(ours.get(path) != wanted[path] for path in plan.uploads)
    assert set(plan.deletions) <= set(ours)
    assert plan.uploads == sorted(plan.uploads, key=lambda path: (path in found.etags, path.endswith(".html")))
    assert plan.is_empty == (wanted == ours)
