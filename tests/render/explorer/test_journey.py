"""What a reader who has never seen dbt does on the demo, by clicking."""

import csv

from playwright.sync_api import expect


def test_from_business_words_to_source_dashboards_link_and_csv(demo_site, serve, open_tab):
    tab = open_tab(serve(demo_site), permissions=["clipboard-read", "clipboard-write"])
    page = tab.page
    page.locator("[data-catalog-search]").last.click()
    page.keyboard.type("what we keep from a sale")
    page.get_by_role("option").filter(has_text="net_revenue_eur").get_by_text("tables").click()
    page.locator(".cat-hit-table", has_text="fct_orders").click()
    row = page.locator("tr:target")
    expect(row).to_contain_text("net_revenue_eur")
    expect(row).to_be_in_viewport()

    row.locator(".cat-path-open").click()
    comes_from, goes_to = (page.get_by_role("list", name=name) for name in ("Comes from", "Goes to"))
    expect(comes_from).to_contain_text("shop.order_lines.")
    expect(comes_from).to_contain_text("source column")
    for name in ("Sales overview", "Month-end close", "Net revenue"):
        expect(goes_to.get_by_role("link", name=name, exact=True)).to_be_visible()
    expect(goes_to).not_to_contain_text("Stock and suppliers")

    page.locator(".cat-path-explore").click()
    expect(page.get_by_role("button", name="Month-end close")).to_be_attached()
    page.get_by_role("button", name="Copy link").click()
    colleague = open_tab(page.evaluate("navigator.clipboard.readText()"))
    expect(colleague.page.get_by_role("heading", level=1)).to_have_text("fct_orders.net_revenue_eur")
    expect(colleague.page.locator(".cat-x-title")).to_have_text(page.locator(".cat-x-title").all_text_contents())

    colleague.page.get_by_role("link", name="fct_orders.net_revenue_eur").first.click()
    with colleague.page.expect_download() as download:
        colleague.page.get_by_role("link", name="CSV").first.click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert "net_revenue_eur" in [record["column"] for record in csv.DictReader(file)]
    tab.assert_clean()
    colleague.assert_clean()
