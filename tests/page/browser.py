"""One Chromium for all the tests of the page, and the commands that write pages for it."""

import atexit
import functools
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

SOURCE = Path(__file__).resolve().parents[2]
RESTAGE = os.environ["RESTAGE"]
OFFLINE = [
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1 , EXCLUDE localhost",
]


@functools.cache
def chromium() -> Any:
    options: Any = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for argument in ["--headless", "--disable-gpu", "--no-first-run", "--disable-dev-shm-usage", *OFFLINE]:
        options.add_argument(argument)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    driver: Any = webdriver.Chrome(service=Service(str(shutil.which("chromedriver"))), options=options)
    driver.set_script_timeout(300)
    atexit.register(driver.quit)
    return driver


class PageTest(unittest.TestCase):
    def setUp(self) -> None:
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name)
        self.browser = chromium()
        self.pages = 0
        self.screen(1200, 900)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.get_log("browser"), [])

    def screen(self, width: int, height: int, scheme: str = "light") -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def restage(self, *words: str | Path) -> subprocess.CompletedProcess[str]:
        ran = subprocess.run([RESTAGE, *words], cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertNotEqual(ran.returncode, 2, ran.stderr)
        return ran

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    def write_lines(self, name: str, objects: list[dict[str, Any]]) -> Path:
        return self.write(name, "".join(json.dumps(each) + "\n" for each in objects))

    def open(self, *words: str | Path) -> subprocess.CompletedProcess[str]:
        """Runs a command with --html, and opens its page."""
        self.pages += 1
        self.page = self.folder / f"page{self.pages}.html"
        ran = self.restage(*words, "--html", self.page)
        self.browser.get(self.page.as_uri())
        self.assertIsNotNone(self.value("document.body.dataset.drawn"), self.browser.get_log("browser"))
        return ran

    def open_run(self, scenario: Path, *options: str) -> Any:
        """Returns the run's own report."""
        report = json.loads(self.restage("run", scenario, "--json", "--trace-dir", "kept", *options).stdout)
        self.open("show", report["trace"])
        return report

    def value(self, expression: str) -> Any:
        return self.browser.execute_script(f"return {expression}")

    def find(self, selector: str) -> Any:
        return self.browser.find_element("css selector", selector)

    def text(self, selector: str) -> str:
        return str(self.value(f"document.querySelector({json.dumps(selector)}).innerText"))

    def texts(self, selector: str) -> list[str]:
        return list(
            self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.innerText)")
        )

    def in_view(self, selector: str) -> bool:
        """Whether its top is on the screen, with nothing over it."""
        return bool(
            self.browser.execute_script(
                """const it = document.querySelector(arguments[0]), box = it.getBoundingClientRect();
                const panel = byId("details"), covered = !panel.hidden && !panel.contains(it);
                return box.height > 0 && box.top >= 0 && box.left >= 0 && box.left < innerWidth &&
                       box.top + Math.min(box.height, 16) <= (covered ? panel.offsetTop : innerHeight);""",
                selector,
            )
        )

    def keys(self, *keys: str) -> None:
        self.browser.switch_to.active_element.send_keys(*keys)

    def mouse(self, kind: str, x: float, y: float, shift: bool = False) -> None:
        event: dict[str, Any] = {
            "type": kind,
            "x": x,
            "y": y,
            "button": "left",
            "buttons": 1,
            "clickCount": 1,
        }
        self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", {**event, "modifiers": 8 * shift})

    def corner(self, selector: str) -> tuple[float, float]:
        """Scrolls to it, and says where on the screen it then is."""
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", self.find(selector))
        box = self.value(f"document.querySelector({json.dumps(selector)}).getBoundingClientRect()")
        return box["x"], box["y"]

    def click_in(self, selector: str, x: float, y: float) -> None:
        left, top = self.corner(selector)
        self.mouse("mousePressed", left + x, top + y)
        self.mouse("mouseReleased", left + x, top + y)

    def search(self, wanted: str) -> None:
        self.browser.execute_script("byId('filter').value = arguments[0]; byId('filter').oninput()", wanted)

    def painted(self, shape: str) -> str:
        """The name of the colour that the timeline really shows in the middle of a shape."""
        return str(
            self.browser.execute_script(
                f"""const shape = timeline.shapes.find(shape => {shape});
                const pixel = byId("timeline").getContext("2d").getImageData(
                    shape.x + Math.min(shape.width / 2, 2.5), shape.y + shape.height / 2, 1, 1).data;
                const digits = [...pixel.slice(0, 3)].map(part => part.toString(16).padStart(2, 0));
                const colour = "#" + digits.join("");
                return FATE_ORDER.find(fate => colourOf(fate) === colour) ?? colour;"""
            )
        )
