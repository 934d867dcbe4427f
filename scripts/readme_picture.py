"""Remake the README's picture: the viewer's list of the conditions and causes in the example policy.

Usage: python scripts/readme_picture.py
It needs the extra `dev` and Chromium.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "assets/examples/policy/safe-harbor.md"
PICTURE = ROOT / "docs/figures/findings.png"
LABELS = ("contingency-condition", "causal-cause")
LEAST_SCORE = "0.5"
WIDTH = 900


def photograph(report: Path) -> None:
    """Set the viewer's filters as a reader would, and save the page down to the last finding."""
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page(viewport={"width": WIDTH, "height": 1200}, device_scale_factor=1.5)
        page.goto(report.as_uri())
        page.click("#show-sentences")
        page.click("#labels summary")
        page.click("#none")
        for label in LABELS:
            page.check(f"#labels input[value={label}]")
        page.click("#labels summary")
        page.fill("#score", LEAST_SCORE)
        page.locator("#score").blur()
        height = page.locator("#list").evaluate("list => list.getBoundingClientRect().bottom")
        page.screenshot(path=PICTURE, clip={"x": 0, "y": 0, "width": WIDTH, "height": height})


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch) / "report.html"
        subprocess.run([sys.executable, "-m", "spacy_discsemi", "annotate", EXAMPLE, "-o", report], check=True)
        photograph(report)


if __name__ == "__main__":
    main()
