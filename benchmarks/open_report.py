"""How long headless Chromium takes to open a report and to filter it, each until it is painted.

The CPU time is that of the tab's process, and depends less on what else the machine is doing.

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


def cpu_seconds(session):
    metrics = session.send("Performance.getMetrics")["metrics"]
    return next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")


def main(path):
    walls, cpus = defaultdict(list), defaultdict(list)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)
        for _ in range(RUNS):
            page, used = browser.new_page(), 0
            session = page.context.new_cdp_session(page)
            session.send("Performance.enable")
            page.goto(path.resolve().as_uri())
            for name in ("opening", *FILTERS):
                walls[name].append(page.evaluate(_FILTERED if name in FILTERS else _OPENED, name))
                before, used = used, cpu_seconds(session)
                cpus[name].append(used - before)
            page.close()
    print(f"size\t{path.stat().st_size / 1e6:.1f} MB")
    for name in walls:
        print(f"{name}\t{median(walls[name]) / 1000:.2f} s\t{median(cpus[name]):.2f} s of CPU")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
