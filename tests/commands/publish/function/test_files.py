import gzip
import json
import random
from urllib.parse import quote

import pytest
import requests

from catalog.commands.publish.function import handler
from catalog.commands.publish.function.files import LARGEST_BODY
from catalog.support.errors import CatalogError
from tests.commands.publish.function.bridge import PAYLOAD_LIMIT, make_event
from tests.commands.publish.sites import FILES, make_site
from tests.commands.publish.wire import failing

ORDERS = "model/shop/orders.html"


@pytest.fixture(autouse=True)
def public_function(published, configure):
    configure(public=True)


def test_files_folders_and_the_404_page(reader):
    assert {path: reader.ask(f"/{path}").body for path in FILES} == FILES
    assert reader.ask("/").body == FILES["index.html"]
    assert reader.ask("/browse?q=1").headers["location"] == "/browse/?q=1"
    assert reader.ask("/browse/").body == FILES["browse/index.html"]
    missing = reader.ask("/model/absent.html")
    assert (missing.status, missing.body) == (404, FILES["404.html"])
    assert reader.ask("/", "DELETE").status == 405


def test_security_headers(reader):
    headers = reader.ask("/").headers
    assert headers["content-security-policy"].startswith("default-src 'self';")
    assert "unsafe" not in headers["content-security-policy"]
    assert (headers["x-content-type-options"], headers["x-frame-options"]) == ("nosniff", "DENY")


def test_compression_follows_what_the_browser_accepts(reader):
    packed = reader.ask(f"/{ORDERS}", accept_encoding="br, gzip;q=0.5")
    assert (gzip.decompress(packed.body), packed.headers["content-encoding"]) == (FILES[ORDERS], "gzip")
    assert reader.ask(f"/{ORDERS}", accept_encoding="gzip;q=0").body == FILES[ORDERS]


def test_head_and_revalidation_follow_a_new_publish(reader, tmp_path, publisher_for):
    head = reader.ask("/", "HEAD")
    assert (head.body, head.headers) == (b"", reader.ask("/").headers)
    cached = reader.ask("/", if_none_match=f'"other", {head.headers["etag"]}')
    assert (cached.status, cached.body) == (304, b"")

    publisher_for().sync(make_site(tmp_path / "next", {"index.html": b"new", "año 1+1%.png": b"image"}))
    assert reader.ask("/", if_none_match=head.headers["etag"]).body == b"new"
    assert reader.ask(f"/{ORDERS}").status == 404
    assert reader.ask(quote("/año 1+1%.png", safe="/+")).body == b"image"


def test_nothing_outside_the_sites_own_files(reader, bucket):
    for key in ("secret.txt", "docs/theirs.txt", "docs/.catalog-lease.json", "docs/exports/tables.csv"):
        bucket.put(key, b"theirs")
    for target in [
        "/theirs.txt",
        "/exports/tables.csv",
        "/.catalog-publish.json",
        "/.catalog-lease.json",
        "/../secret.txt",
        "/%2e%2e/secret.txt",
        "/model/..%2f..%2fsecret.txt",
        "/model/../index.html",
        "/..%5csecret.txt",
        "//browse",
        "/%00%ff",
    ]:
        answer = reader.ask(target)
        assert (answer.status, answer.body) == (404, FILES["404.html"]), target


def test_new_assets_are_served_before_a_publish_has_finished(reader, tmp_path, publisher_for):
    assert reader.ask("/new.js").status == 404
    with pytest.raises(CatalogError):
        files = FILES | {"new.js": b"new", "new.html": b"new"}
        failing(publisher_for(), "PutObject", "new.html").sync(make_site(tmp_path / "next", files))
    assert (reader.ask("/new.js").body, reader.ask("/new.html").status) == (b"new", 404)


def test_files_around_the_size_limit(reader, tmp_path, publisher_for):
    noise = random.Random(1).randbytes(LARGEST_BODY + 1)
    text = b"a,b\n" * 2_000_000
    publisher_for().sync(make_site(tmp_path / "large", {"fits.xlsx": noise[1:], "over.xlsx": noise, "a.csv": text}))
    largest = handler.handler(make_event("GET", "/fits.xlsx", {}), None)
    assert (largest["statusCode"], len(json.dumps(largest)) < PAYLOAD_LIMIT) == (200, True)
    assert gzip.decompress(reader.ask("/a.csv", accept_encoding="gzip").body) == text
    assert reader.ask("/over.xlsx", "HEAD").headers["content-length"] == str(len(noise))

    sent_on = reader.ask("/over.xlsx").headers
    assert "X-Amz-Expires=60&" in sent_on["location"]
    assert sent_on["cache-control"] == "no-store"
    assert requests.get(sent_on["location"], timeout=30).content == noise


def test_a_failure_is_logged_and_not_shown(reader, bucket, capsys):
    bucket.client.delete_object(Bucket=bucket.name, Key="docs/.catalog-publish.json")
    answer = reader.ask("/")
    assert (answer.status, b"NoSuchKey" in answer.body) == (503, False)
    assert "NoSuchKey" in capsys.readouterr().out
