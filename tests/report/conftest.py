"""A real browser on a report's file. Any error, dialog or request fails the test."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from helpers import ONE, rows_of
from hypertools import api

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


class Reader:
    """Someone who has a report open."""

    def __init__(self, page, path):
        self.page, self.path = page, path

    def open(self, address=""):
        self.page.goto("about:blank")
        self.page.goto(self.path.as_uri() + address)
        self.page.wait_for_selector("section:visible")
        return self.page

    def report(self, scores, address="", **options):
        api.report(scores, self.path, workers=ONE, **options)
        return self.open(address)

    def texts(self, selector):
        return self.page.locator(selector).all_inner_texts()

    def lists(self, text):
        expect(self.page.locator("#page-tools .range:visible")).to_have_text(text)

    def download(self, button):
        with self.page.expect_download() as started:
            self.page.click(button)
        path = self.path.with_name(started.value.suggested_filename)
        started.value.save_as(path)
        return path

    def listed(self):
        """The rows of the filtered list, as it downloads."""
        return rows_of(Path(self.download("#download-pages")).read_text("utf-8-sig"), ",")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def reader(browser, tmp_path):
    page, path, trouble = browser.new_page(), tmp_path / "report.html", []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: dialog.type == "confirm" or trouble.append(dialog.message))
    page.on("dialog", lambda dialog: dialog.accept())
    page.on("request", lambda r: r.url.startswith(tmp_path.as_uri()) or trouble.append(r.url))
    yield Reader(page, path)
    page.close()
    assert trouble == []
