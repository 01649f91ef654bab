"""Search, Path and the explorer in a second engine. The other browser tests use Chromium."""

import pytest
from marionette_driver import By, Wait
from marionette_driver.errors import NoSuchElementException, StaleElementException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from scripts.programs import find_firefox


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program, folder = find_firefox(), tmp_path_factory.mktemp("firefox")
    assert program, "Firefox is not installed. Run `make programs`."
    browser = Marionette(
        app="fxdesktop", bin=program, headless=True, port=0, workspace=str(folder), gecko_log=str(folder)
    )
    try:
        browser.start_session()
        browser.set_window_rect(width=1440, height=900)
        yield browser
    finally:
        browser.cleanup()


def shown(firefox, selector, text=""):
    """Waits for a visible element that holds the text."""

    def find(_):
        return next(
            (
                one
                for one in firefox.find_elements(By.CSS_SELECTOR, selector)
                if text in one.text and one.is_displayed()
            ),
            None,
        )

    wait = Wait(firefox, timeout=20, ignored_exceptions=(NoSuchElementException, StaleElementException))
    return wait.until(find, message=f"No {selector} with “{text}”")


@pytest.mark.parametrize("is_served", [False, True], ids=["file", "http"])
def test_from_a_search_along_a_path_to_the_explorer_and_back(firefox, demo_site, serve, is_served):
    firefox.navigate(serve(demo_site) if is_served else (demo_site / "index.html").as_uri())
    shown(firefox, "[data-catalog-search]").click()
    box = shown(firefox, ".cat-search input")
    box.send_keys("show me monthly revnue")
    shown(firefox, ".cat-search-status", "Read “revnue” as “revenue”")
    assert shown(firefox, ".cat-hit-title").text == "monthly_revenue"

    box.clear()
    box.send_keys("fct_orders.net_revenue_eur", Keys.ENTER)
    shown(firefox, "tr:target", "net_revenue_eur")
    shown(firefox, "tr:target .cat-path-open").click()
    shown(firefox, "[aria-label='Comes from']", "order_lines")
    shown(firefox, "[aria-label='Goes to']", "Month-end close")

    shown(firefox, ".cat-path-explore").click()
    shown(firefox, "h1", "fct_orders.net_revenue_eur")
    assert shown(firefox, ".cat-x-title", "order_lines").rect["width"] > 40

    firefox.go_back()
    firefox.go_back()
    assert shown(firefox, ".cat-search input").get_property("value") == "fct_orders.net_revenue_eur"
