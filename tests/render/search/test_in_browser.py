import pytest
from playwright.sync_api import expect

from catalog.query.search.words import name_words, squash, words
from catalog.render.templating import TEMPLATES
from tests.fixtures.artifacts import exposure, metric, model, source
from tests.fixtures.browser import Tab, serving
from tests.fixtures.small_sites import build_small_site

SHARERS = 205
ENTRIES = [
    source("payments", "gateway", identifier="PAY_RAW", columns=["id"]),
    model("dm_test", folder="staging"),
    model("dm_test_total", folder="marts", description="dm_test dm_test dm_test"),
    model("all_dm_test", folder="marts"),
    model("notes", folder="marts", description="Rows that the dm test leaves out. <img src=x onerror=alert(1)> a < b"),
    model("stg_orders", folder="staging", columns={"net_revenue_eur": "", "amount": "Refund paid to the buyer."}),
    model("a_orders", folder="staging"),
    model("fct_orders", folder="marts", schema="finance", columns={"net_revenue_eur": "", "amount": "Gross price."}),
    model("int_orders", folder="intermediate", columns={"net_revenue_eur": "Sales less VAT."}),
    model(
        "ref_main_people",
        folder="marts",
        alias="humans",
        tags=["gdpr"],
        meta={"owner": "Treasury", "synonyms": ["folk"], "tier": "gold"},
    ),
    model(
        "menu",
        folder="marts",
        description="Crème brûlée",
        columns=["Größe", "выручка_итого", "顧客番号", "parentCategoryId"],
    ),
    model("odd", folder="marts", description="これは月次の売上高です", columns=["order id", "__proto__", "%"]),
    *(model(f"part_{n}", folder="staging", columns=["tenant_id"]) for n in range(SHARERS)),
    model("ledger_old", folder="marts", columns=["postings"], deprecation_date="2026-01-31T00:00:00Z"),
    metric("churn", label="Customer churn"),
    exposure("churn_board", label="Churn board"),
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return build_small_site(tmp_path_factory.mktemp("search"), ENTRIES)


@pytest.fixture(scope="module")
def box(site, chromium):
    """One open dialog for the tests that only ask, under a prefix and the strictest policy."""
    with serving(site, policy="default-src 'self'; img-src 'self' data:") as url, chromium.new_context() as context:
        tab = Tab(context.new_page())
        tab.page.goto(f"{url}model/shop/menu.html")
        tab.page.keyboard.press("/")
        yield tab.page
        tab.assert_clean()


def find(page, text):
    page.get_by_role("combobox").fill(text)
    return titles(page)


def titles(page):
    page.wait_for_selector("#cat-search-hits:not([aria-busy])", state="attached")
    return page.locator(".cat-hit-title").all_text_contents()


def test_exact_then_prefix_then_words_then_descriptions(box):
    assert find(box, "dm_test")[:4] == ["dm_test", "dm_test_total", "all_dm_test", "notes"]
    assert box.locator(".cat-hit-why").all_text_contents()[:4] == [
        "Exact name",
        "Start of the name",
        "In the name",
        "In the description",
    ]
    assert box.locator("#cat-search-hits img").count() == 0


def test_marts_come_before_staging(box):
    assert find(box, "orders")[:4] == ["fct_orders", "int_orders", "a_orders", "stg_orders"]


@pytest.mark.parametrize(
    ("text", "title", "why"),
    [
        ("net revenue", "net_revenue_eur", "In the name"),
        ("EUR Revenues", "net_revenue_eur", "In the name"),
        ("humans", "ref_main_people", "Also called humans"),
        ("finance.fct_orders", "fct_orders", "Warehouse name db.finance.fct_orders"),
        ('"DB"."FINANCE"."FCT_ORDERS"', "fct_orders", "Warehouse name db.finance.fct_orders"),
        ("`db.finance.fct_orders`", "fct_orders", "Warehouse name db.finance.fct_orders"),
        ("[gateway].[PAY_RAW];", "gateway.payments", "Warehouse name db.gateway.PAY_RAW"),
        ("dev_schema.fct_orders", "fct_orders", "Same name, elsewhere"),
        ("gdpr", "ref_main_people", "In the tag gdpr"),
        ("treasury", "ref_main_people", "In the owner Treasury"),
        ("creme BRULEE", "menu", "In the description"),
        ("grosse", "Größe", "Exact name"),
        ("ВЫРУЧКА", "выручка_итого", "In the name"),
        ("番号", "顧客番号", "In the name"),
        ("売上高", "odd", "In the description"),
        ("category", "parentCategoryId", "In the name"),
        ("__proto__", "__proto__", "Exact name"),
        ("%", "%", "Exact name"),
        ("fct_ordrs", "fct_orders", "Similar spelling"),
        ("xct_orders", "fct_orders", "Similar spelling"),
        ("stg_ordrs", "stg_orders", "Similar spelling"),
        ("fct_ord", "fct_orders", "Start of the name"),
        ("fct_odrers", "fct_orders", "Similar spelling"),
        ("net revenoe", "net_revenue_eur", "In the name"),
        ("выручко", "выручка_итого", "In the name"),
        ("folk", "ref_main_people", "Also called folk"),
        ("gold", "ref_main_people", "In the tier gold"),
        ("fct orders net", "fct_orders", "In the name and column net_revenue_eur"),
        ("gdpr brulee", "ref_main_people", "In the tag gdpr · without “brulee”"),
        ("gdpr brullee", "ref_main_people", "In the tag gdpr · without “brulee”"),
        ("customer churn", "Customer churn", "Exact name"),
    ],
)
def test_first_hit(box, text, title, why):
    assert find(box, text)[0] == title
    assert box.locator(".cat-hit-why").first.text_content() == why


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("net_revenue_eur", "int_orders.html#column-net_revenue_eur"),
        ("amount", "fct_orders.html#column-amount"),
        ("refund paid to the buyer", "stg_orders.html#column-amount"),
        ("stg_orders.amount", "stg_orders.html#column-amount"),
        ("part_99 tenant_id", "part_99.html#column-tenant_id"),
        ("order id", "odd.html#column-order-id"),
    ],
)
def test_a_column_leads_to_its_best_table(box, text, address):
    find(box, text)
    assert box.get_by_role("option").first.get_attribute("href").endswith(address)


def test_a_question_and_another_form_of_a_word_find_it(box):
    assert find(box, "what are our parent categories") == ["parentCategoryId", "menu"]


def test_it_says_which_words_it_corrected_or_did_not_find(box):
    status = box.get_by_role("dialog").get_by_role("status")
    assert find(box, "revnue of zeppelins")[0] == "net_revenue_eur"
    expect(status).to_contain_text("Read “revnue” as “revenue”. Not found: “zeppelins”.")
    expect(box.locator(".cat-hit mark").first).to_have_text("revenue")
    assert find(box, "zeppelins") == []
    expect(status).to_contain_text("Nothing matches")


@pytest.mark.parametrize("text", ["ledger_old", "postings", "ledger_old.postings"])
def test_a_deprecated_table_and_its_columns_are_marked(box, text):
    find(box, text)
    expect(box.get_by_role("option").first).to_contain_text("deprecated")


@pytest.mark.parametrize("start", ["index.html", "browse/lineage.html", "model/shop/fct_orders.html"])
def test_back_from_a_hit_leads_to_the_search(site, open_tab, start):
    page = open_tab(site / start).page
    page.keyboard.type("/fct_orders.amount\n")
    expect(page.locator("tr:target")).to_contain_text("Gross price")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.go_back()
    expect(page.get_by_role("dialog").get_by_role("combobox")).to_have_value("fct_orders.amount")
    assert titles(page) == ["amount"]
    page.reload()
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_nothing_of_search_loads_until_it_is_opened(site, open_tab):
    tab = open_tab(site / "model/shop/menu.html")
    assert not [url for url in tab.requests if "/catalog-data/search/" in url]
    tab.page.keyboard.type("/menu")
    assert titles(tab.page)[0] == "menu"
    assert any(url.endswith("/search/engine.js") for url in tab.requests)


def test_a_shared_column_is_one_hit_that_opens_into_its_tables(box):
    assert find(box, "tenant").count("tenant_id") == 1
    box.get_by_text(f"In {SHARERS} tables").click()
    box.get_by_role("option", name="More tables").click()
    expect(box.locator("a.cat-hit-table")).to_have_count(SHARERS)
    box.keyboard.press("ArrowLeft")
    expect(box.locator("a.cat-hit-table")).to_have_count(0)
    box.keyboard.press("ArrowRight")
    expect(box.get_by_role("option", selected=True)).to_contain_text("part_0")


def test_more_results_follow_without_repeats(box):
    find(box, "part")
    expect(box.get_by_role("dialog").get_by_role("status")).to_have_text("The best 19 results")
    expect(box.get_by_role("option").first).to_have_attribute("aria-selected", "true")
    box.keyboard.press("ArrowUp")
    box.keyboard.press("Enter")
    expect(box.locator(".cat-hit-title")).to_have_count(31)
    assert len(set(titles(box))) == 31


def test_by_keyboard_from_a_file(site, open_tab):
    tab = open_tab(site / "index.html")
    page = tab.page
    page.keyboard.type("/churn")
    assert titles(page) == ["Customer churn", "Churn board"]
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_role("radio", name="Dashboards")).to_be_checked()
    assert titles(page) == ["Churn board"]
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()

    page.reload()
    page.keyboard.type("/выручка\n")
    expect(page.locator("tr:target")).to_contain_text("выручка_итого")
    tab.assert_clean()


def test_a_missing_index_is_reported(site, open_tab, serve):
    page = open_tab(serve(site)).page
    page.route("**/search/names/*", lambda route: route.abort())
    page.locator("[data-catalog-search]").first.click()
    assert find(page, "orders") == []
    expect(page.get_by_role("dialog")).to_contain_text("could not be loaded")


@pytest.mark.parametrize(("scheme", "width"), [("light", 390), ("dark", 1280)])
def test_the_dialog_is_accessible_and_fits(site, open_tab, scheme, width):
    tab = open_tab(site / "index.html", color_scheme=scheme, viewport={"width": width, "height": 800})
    tab.page.keyboard.type("/orders")
    assert titles(tab.page)
    assert tab.accessibility_violations() == []
    assert tab.page.evaluate(
        "[...document.querySelectorAll('dialog, dialog div')].every(e => e.scrollWidth <= e.clientWidth)"
    )


def test_python_and_the_browser_make_the_same_terms(box):
    samples = ["İstanbul ıŞık", "ΟΔΟΣ οδός", "Ærø Łódź", "ﬁn ２０２６ ½", "ｶﾞｷﾞ データ"]
    samples += ["주문 번호", "राजस्व", "รายได้", "aB_CDe x²", "🙂", "Ёлка й"]
    script = (TEMPLATES / "js/search/00-words.js").read_text(encoding="utf-8")
    terms = "[wordsOf(text), nameWordsOf(text), squashName(text)]"
    found = box.evaluate(f"(samples) => {{ {script}; return samples.map((text) => {terms}); }}", samples)
    for text, (plain, in_name, whole) in zip(samples, found, strict=True):
        assert (plain, in_name, whole) == (words(text), name_words(text), squash(text))
