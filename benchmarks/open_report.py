"""How long headless Chromium takes to open a report and to filter it, each until it is painted.

usage: open_report.py REPORT.html
"""

import shutil
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

RUNS = 5
FILTERS = ("search=ba ko", "class=article", "show=review", "order=title", "order=lowest")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
_PAINTED = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"
_OPENED = f"""async () => {{
  while (!document.querySelector("section:not([hidden])")) {{ {_PAINTED} }}
  {_PAINTED}
  return performance.now();
}}"""
_FILTERED = f"""async (filter) => {{
  const start = performance.now();
  location.hash = `pages?${{filter}}`;
  await new Promise((done) => addEventListener("hashchange", done, {{ once: true }}));
  {_PAINTED}
  return performance.now() - start;
}}"""


def main(path):
    times = defaultdict(list)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)
        for _ in range(RUNS):
            page = browser.new_page()
            page.goto(path.resolve().as_uri())
            times["opening"].append(page.evaluate(_OPENED))
            for name in FILTERS:
                times[name].append(page.evaluate(_FILTERED, name))
            page.close()
    print(f"size\t{path.stat().st_size / 1e6:.1f} MB")
    for name, own in times.items():
        print(f"{name}\t{median(own) / 1000:.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
