"""Other programs that tests run. Without one a test is skipped, except in CI, where it fails."""

import os
import shutil

import pytest

# Enters each list of texts as a person would, and reads the exact results.
ENTER = """(root, samples) => samples.map((texts) => {
  root.querySelectorAll("input, select").forEach((control, i) => {
    control.value = texts[i];
    control.dispatchEvent(new Event("input", { bubbles: true }));
  });
  return [...root.querySelectorAll("output")].map((output) => output.dataset.value);
})"""


def unavailable(reason):
    if os.environ.get("CI") == "true":
        pytest.fail(f"{reason}, and CI skips no test", pytrace=False)
    pytest.skip(reason)


def program(name):
    """The path of an installed program."""
    return shutil.which(name) or unavailable(f"{name} is not installed")


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium. Import it into a test module, along with `page`."""
    path = program("chromium")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        unavailable("playwright is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """An offline tab. The test fails if its page throws, opens a dialog or asks for anything."""
    faults = []

    def on_request(request):
        if not request.is_navigation_request() and not request.url.startswith("data:"):
            faults.append(f"asked for {request.url}")

    def on_dialog(dialog):
        faults.append(f"opened the dialog {dialog.message!r}")
        dialog.dismiss()

    tab = browser.new_page(offline=True)
    tab.on("pageerror", lambda error: faults.append(f"threw {error}"))
    tab.on("request", on_request)
    tab.on("dialog", on_dialog)
    yield tab
    tab.close()
    assert not faults
