"""Retakes the manual's pictures from the demo's site: `python -m scripts.screenshots [SITE]`."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from catalog.model.addresses import HEALTH, HOME, explorer_page, node_page
from scripts.programs import find_chromium

IMAGES = Path(__file__).parents[1] / "docs" / "images"
# The site uses the reader's system font. On a Linux server that is DejaVu Sans, which few readers have.
FONTS = """<fontconfig>
  <include>/etc/fonts/fonts.conf</include>
  <match><test name="family" qual="first"><string>DejaVu Sans</string></test>
    <edit name="family" mode="prepend_first" binding="strong"><string>Inter</string></edit></match>
  <match target="font"><edit name="rgba"><const>none</const></edit></match>
</fontconfig>"""


def save(page: Page, name: str) -> None:
    """Saves a screenshot. ImageMagick reduces it to 255 colours, which makes the file a third of the size."""
    command = ["convert", "-", "+dither", "-colors", "255", "-strip", f"PNG8:{IMAGES / name}.png"]
    subprocess.run(command, input=page.screenshot(), check=True)


def take_pictures(page: Page, site: str) -> None:
    def visit(path: str) -> None:
        page.goto(f"{site}/{path}", wait_until="networkidle")
        # The side tree's files load from the disk, which the wait for the network does not cover.
        page.locator(".cat-tree-switch, .cat-explorer-stage[aria-busy=false]").wait_for()

    visit(node_page("model.jewellery.fct_orders"))
    save(page, "table")

    visit(explorer_page("model.jewellery.monthly_revenue", "net_revenue_eur"))
    save(page, "explorer")

    visit(HOME)
    save(page, "home")

    page.keyboard.press("/")
    page.keyboard.type("net revenue")
    page.get_by_role("option").first.wait_for()
    page.wait_for_timeout(500)
    save(page, "search")

    page.emulate_media(color_scheme="dark")
    visit(HEALTH)
    save(page, "health")


def main() -> None:
    site = Path(sys.argv[1] if sys.argv[1:] else "site").resolve()
    if not (site / HOME).exists():
        sys.exit(f"There is no site in {site}. Run `make demo` first.")
    if not shutil.which("convert"):
        sys.exit("ImageMagick's `convert` is not on PATH. Install ImageMagick.")
    if shutil.which("fc-list") and not subprocess.check_output(["fc-list", "Inter"]):
        sys.exit("The font Inter is not installed, so the pictures would not match the others. Install it.")
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        fonts = Path(scratch, "fonts.conf")
        fonts.write_text(FONTS, encoding="utf-8")
        browser = playwright.chromium.launch(
            executable_path=find_chromium(), env={**os.environ, "FONTCONFIG_FILE": str(fonts)}
        )
        take_pictures(browser.new_page(viewport={"width": 1440, "height": 900}), site.as_uri())


if __name__ == "__main__":
    main()
