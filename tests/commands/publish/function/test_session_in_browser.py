"""The end of a session, in a Chromium whose caches work as a reader's do."""

import shutil

import pytest
from playwright.sync_api import Error, expect

from catalog.commands.publish.folder import Folder
from catalog.commands.publish.local_site import open_site
from catalog.commands.publish.sync import Publisher
from catalog.commands.publish.template import render_template
from catalog.render.writing.record import read_record, write_record
from catalog.support import aws
from catalog.support.frozen import replace
from scripts.programs import find_chromium
from tests.commands.publish.function.bridge import running_function
from tests.fixtures.s3 import new_bucket, point_at

ORDERS = "model/jewellery/fct_orders.html"
OPENED = ("index.html", "404.html", "model/jewellery/fct_orders.", "catalog-", "assets/stylesheets/", "browse/health")


@pytest.fixture(scope="module")
def bucket(aws_endpoint, demo_site, tmp_path_factory):
    folder = shutil.copytree(demo_site, tmp_path_factory.mktemp("few") / "site")
    record = read_record(folder)
    write_record(folder, replace(record, files={at: sha for at, sha in record.files.items() if at.startswith(OPENED)}))
    with pytest.MonkeyPatch.context() as environment:
        point_at(aws_endpoint, environment)
        made = new_bucket()
        Publisher(Folder(made.client, aws.S3Address(made.name, "docs"))).sync(open_site(folder))
        yield made


@pytest.fixture
def page(chromium):
    """Routing requests would switch the cache off, so other hosts are kept away by giving them no address."""
    options = ["--ignore-certificate-errors", "--disable-quic", "--disable-gpu", "--no-proxy-server"]
    with chromium.browser_type.launch(
        executable_path=find_chromium(),
        args=[*options, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        ignore_default_args=["--disable-back-forward-cache"],
    ) as browser:
        yield browser.new_page(viewport={"width": 1440, "height": 900})


@pytest.fixture
def url(configure, page, tmp_path):
    """Signed in by password. Chromium caches nothing under an untrusted certificate, but takes loopback as secure."""
    with running_function(render_template(configure(password=True)), tmp_path / "function", "http") as url:
        page.goto(url + ORDERS)
        type_the_password(page)
        yield url


def type_the_password(page):
    page.get_by_label("Password").fill("contraseña compartida")
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("link", name="Sign out")).to_be_visible(timeout=20_000)


def go_back_until(page, condition):
    """Playwright loses track of a page that is restored from the back/forward cache, so Chromium is asked directly."""
    session = page.context.new_cdp_session(page)
    session.send("Runtime.evaluate", {"expression": "history.back()"})
    for _ in range(200):
        page.wait_for_timeout(100)
        try:
            if session.send("Runtime.evaluate", {"expression": condition})["result"].get("value"):
                return
        except Error as error:
            # Going back and the reload that follows each replace the page, which drops a question still open.
            if "navigated" not in error.message:
                raise
    pytest.fail(f"Back never led to {condition}")


def asks_to_sign_in(path):
    return f"location.pathname === '/{path}' && document.title.startsWith('Sign in')"


def test_on_a_phone_sign_out_is_in_the_menu(page, url):
    page.set_viewport_size({"width": 375, "height": 740})
    expect(page.get_by_role("link", name="Sign out")).to_have_count(0)
    page.get_by_role("button", name="Menu").click()
    page.get_by_role("link", name="Sign out").click()
    expect(page.get_by_role("heading", name="Signed out")).to_be_visible()


def test_back_after_signing_out_shows_no_page(page, url):
    page.goto(f"{url}browse/health.html")
    page.get_by_role("link", name="Sign out").click()
    expect(page.get_by_role("heading", name="Signed out")).to_be_visible()
    go_back_until(page, asks_to_sign_in("browse/health.html"))
    go_back_until(page, asks_to_sign_in(ORDERS))


def test_a_page_is_restored_only_while_the_session_lasts(page, url):
    page.goto(f"{url}browse/health.html")
    page.goto(url)
    page.context.clear_cookies()
    go_back_until(page, asks_to_sign_in("browse/health.html"))


def test_back_is_as_quick_as_ever_for_a_reader_who_is_signed_in(page, url):
    page.goto(f"{url}browse/health.html")
    page.evaluate("window.isRestored = true")
    page.goto(url)
    go_back_until(page, "window.isRestored && document.documentElement.style.opacity === ''")


def test_a_download_or_a_search_after_the_session_asks_to_sign_in(page, url, demo_site):
    page.wait_for_load_state("networkidle")
    page.context.clear_cookies()
    page.get_by_role("link", name="Download CSV").click()
    with page.expect_download() as download:
        type_the_password(page)
    assert download.value.path().read_bytes() == (demo_site / ORDERS).with_suffix(".csv").read_bytes()

    page.wait_for_load_state("networkidle")
    page.context.clear_cookies()
    page.keyboard.type("/revenue")
    type_the_password(page)
    assert page.url == url + ORDERS


def test_the_404_page_is_styled_and_leads_home(page, url):
    assert page.goto(f"{url}model/jewellery/renamed.html").status == 404
    expect(page.locator("body")).to_have_css("font-family", "system-ui, sans-serif")
    page.get_by_role("link", name="home page").click()
    expect(page.get_by_role("link", name="Sign out")).to_be_visible()


def test_a_public_site_has_no_sign_out(configure, page, tmp_path):
    with running_function(render_template(configure(public=True)), tmp_path / "function", "http") as url:
        page.goto(url + ORDERS)
        page.locator(".cat-tree-switch").wait_for()
        expect(page.get_by_role("link", name="Sign out")).to_have_count(0)


def test_back_to_the_provider_and_back_after_signing_out(configure, issuer, page, tmp_path):
    def sign_in():
        page.get_by_placeholder("sub").fill("ana")
        page.get_by_role("button", name="Authorize").click()
        expect(page.get_by_role("link", name="Sign out")).to_be_visible(timeout=20_000)

    server = configure(oidc_issuer=issuer, oidc_client_id="catalog", allow=["example.com"])
    with running_function(render_template(server), tmp_path / "function") as url:
        page.goto(url + ORDERS)
        page.wait_for_url(f"{issuer}/**")
        provider = page.url
        sign_in()
        page.goto(provider)
        sign_in()
        page.get_by_role("link", name="Sign out").click()
        expect(page.get_by_role("heading", name="Signed out")).to_be_visible()
        go_back_until(page, f"{asks_to_sign_in('')} && document.body.innerText.includes('You have signed out')")
