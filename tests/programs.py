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
def offline_tab():
    """A tab of headless Chromium. Import it into a test module, along with `page`."""
    path = program("chromium")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        unavailable("playwright is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path).new_page(offline=True)


@pytest.fixture
def page(offline_tab):
    """A blank page. The test fails if it throws, opens a dialog or asks for anything."""
    tab, faults = offline_tab, []

    def on_request(request):
        if not request.is_navigation_request() and not request.url.startswith("data:"):
            faults.append(f"asked for {request.url}")

    def on_dialog(dialog):
        faults.append(f"opened the dialog {dialog.message!r}")
        dialog.dismiss()

    def on_error(error):
        faults.append(f"threw {error}")

    size = tab.viewport_size
    listeners = {"pageerror": on_error, "request": on_request, "dialog": on_dialog}
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield tab
    # A new tab would cost a new process.
    tab.goto("about:blank")
    tab.set_viewport_size(size)
    tab.emulate_media(media="null")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults
