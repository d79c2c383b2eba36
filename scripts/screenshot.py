"""Makes docs/screenshot.png. Run it from the checkout as `.venv/bin/python -m scripts.screenshot`."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.processes import RESLICE, running_server

TARGET = Path(__file__).parents[1] / "docs" / "screenshot.png"


def main() -> None:
    chromium = shutil.which("chromium")
    if not chromium:
        raise SystemExit("chromium is not on PATH")
    with (
        running_server([RESLICE, "serve", "--port", "{port}"]) as server,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium) as browser,
    ):
        page = browser.new_page(viewport={"width": 1440, "height": 900}, device_scale_factor=1.5)
        page.goto(f"{server.url}/?example=runs-and-gaps")
        page.screenshot(path=TARGET)


if __name__ == "__main__":
    main()
