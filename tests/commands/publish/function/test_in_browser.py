"""The template's own code, under awslambdaric, serving the demo's real site to Chromium."""

import base64
import hashlib
import random
import re
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from catalog.commands.publish.folder import Folder
from catalog.commands.publish.local_site import open_site
from catalog.commands.publish.sync import Publisher
from catalog.commands.publish.template import render_template
from catalog.render.writing.record import read_record, write_record
from catalog.support import aws
from catalog.support.frozen import replace
from scripts.programs import find_chromium
from tests.commands.publish.function.bridge import PAYLOAD_LIMIT, running_function
from tests.fixtures.s3 import new_bucket, point_at

DEEP_LINK = "model/jewellery/fct_orders.html?from=mail#column-net_revenue_eur"
WORKBOOK = "exports/catalog.xlsx"
LARGEST = "exports/column_lineage.csv"
UNOPENED = re.compile(r".*\.md|(model|source)/.*\.csv")


@pytest.fixture(scope="module")
def chromium(chromium):
    """The bridge's certificate is self-signed, and a context's `ignore_https_errors` does not cover downloads."""
    options = ["--ignore-certificate-errors", "--disable-quic", "--disable-gpu"]
    with chromium.browser_type.launch(executable_path=find_chromium(), args=options) as browser:
        yield browser


@pytest.fixture(scope="module")
def large_site(demo_site, tmp_path_factory):
    """The demo, with more lineage rows than one response can hold, and without the many files that no test opens."""
    folder = shutil.copytree(demo_site, tmp_path_factory.mktemp("large") / "site")
    rows = (folder / LARGEST).read_bytes() + base64.encodebytes(random.Random(1).randbytes(PAYLOAD_LIMIT))
    (folder / LARGEST).write_bytes(rows)
    record = read_record(folder)
    files = {path: sha256 for path, sha256 in record.files.items() if not UNOPENED.fullmatch(path)}
    write_record(folder, replace(record, files=files | {LARGEST: hashlib.sha256(rows).hexdigest()}))
    return folder


@pytest.fixture(scope="module")
def bucket(aws_endpoint, large_site):
    with pytest.MonkeyPatch.context() as environment:
        point_at(aws_endpoint, environment)
        made = new_bucket()
        Publisher(Folder(made.client, aws.S3Address(made.name, "docs"))).sync(open_site(large_site))
        yield made


def use_the_site(tab, url, site):
    page = tab.page
    expect(page.locator(":target")).to_have_id("column-net_revenue_eur")
    assert page.url == url + DEEP_LINK
    tab.errors[:] = [error for error in tab.errors if "status of 40" not in error]
    page.reload()
    assert page.evaluate("document.cookie") == ""

    page.keyboard.press("/")
    page.get_by_role("combobox").fill("monthly_revenue")
    page.get_by_role("option").filter(has_text="monthly_revenue").first.click()
    page.wait_for_url("**/monthly_revenue.html")

    page.goto(f"{url}browse/downloads.html")
    for path in (WORKBOOK, LARGEST):
        with page.expect_download() as download:
            page.locator(f'a[href$="{path}"]').first.click()
        assert download.value.path().read_bytes() == (site / path).read_bytes()
        assert download.value.suggested_filename == path.removeprefix("exports/")
    tab.assert_clean()

    assert page.goto(f"{url}a/b/absent.html").status == 404
    assert [error for error in tab.errors if "a/b/absent.html" not in error or "Policy" in error] == []


def test_by_password(configure, open_tab, large_site, tmp_path):
    with running_function(render_template(configure(password=True)), tmp_path / "function") as url:
        tab = open_tab(url + DEEP_LINK, ignore_https_errors=True)
        tab.page.get_by_label("Password").fill("not the password")
        tab.page.get_by_role("button").click()
        expect(tab.page.get_by_role("alert")).to_be_visible()
        assert tab.accessibility_violations() == []
        assert tab.page.request.get(url + WORKBOOK).status == 401
        tab.page.get_by_label("Password").fill("contraseña compartida")
        tab.page.get_by_role("button").click()
        use_the_site(tab, url, large_site)
    log = (tmp_path / "function" / "log").read_text(encoding="utf-8")
    assert log.strip() == "Refused a wrong password from 192.0.2.1."


def test_through_a_provider(configure, issuer, open_tab, large_site, tmp_path):
    server = configure(oidc_issuer=issuer, oidc_client_id="catalog", allow=["example.com"])

    def sign_in_as(user):
        tab.page.wait_for_url(f"{issuer}/**")
        tab.page.get_by_placeholder("sub").fill(user)
        tab.page.get_by_role("button", name="Authorize").click()

    with running_function(render_template(server), tmp_path / "function") as url:
        tab = open_tab(url + DEEP_LINK, ignore_https_errors=True)
        sign_in_as("eve")
        expect(tab.page.get_by_text("eve@other.example is not allowed")).to_be_visible()
        assert tab.page.request.get(url + WORKBOOK).status == 401
        tab.page.get_by_role("link", name="another account").click()
        sign_in_as("ana")
        tab.page.wait_for_url(url + DEEP_LINK)
        # The provider's own page asks a CDN for its styles, which the tab refuses.
        tab.outside_requests[:] = [it for it in tab.outside_requests if urlsplit(it).hostname != "cdn.jsdelivr.net"]
        tab.errors[:] = [error for error in tab.errors if "cdn.jsdelivr.net" not in error and issuer not in error]
        use_the_site(tab, url, large_site)
    assert "the-client-secret" not in (tmp_path / "function" / "log").read_text(encoding="utf-8")
