"""Share links, and the two ways to open one in a test."""

import os
import re
import signal
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from selenium.webdriver import ActionChains

from support.waiting import PATIENCE, wait_until
from support.wire import TerminalSocket, Wire

through_both = pytest.mark.parametrize("share", ["relay", "worker"], indirect=True)


class Link:
    def __init__(self, url):
        self.url = url
        self.port, self.key = urlsplit(url).port, urlsplit(url).fragment
        self.wire = Wire(self)

    def open(self, query="stream=1"):
        return TerminalSocket(self.wire.upgrade(f"/share/socket?{query}"))

    def watch(self):
        socket = self.open()
        socket.until_frame("live")
        return socket


class RelayedLink(Link):
    def __init__(self, dmx, target, *flags):
        self.process = dmx.start("share", target, *flags)
        url = self.process.stdout.readline().decode().strip()
        assert url, self.process.stderr.read()
        super().__init__(url)

    def revoke(self):
        self.process.send_signal(signal.SIGINT)
        assert self.process.wait(PATIENCE) == 0


class HostedLink(Link):
    """Served by the Worker, which is the endpoint of `dmx`."""

    def __init__(self, dmx, target, *flags):
        self._dmx = dmx
        super().__init__(dmx.run("share", target, *flags).out.strip())

    def revoke(self):
        (token,) = self._dmx.json("token", "ls")
        self._dmx.run("token", "rm", token["id"])


LOCATE = """
const stage = document.querySelector("#stage").getBoundingClientRect();
for (const span of [...document.querySelectorAll(".xterm-rows span")].reverse()) {
    const at = span.textContent.indexOf(arguments[0]);
    if (at < 0) continue;
    const range = new Range();
    range.setStart(span.firstChild, at);
    range.setEnd(span.firstChild, at + 1);
    const box = range.getBoundingClientRect();
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    return x > stage.left && x < stage.right && y > stage.top && y < stage.bottom ? {x, y} : null;
}
"""


class Page:
    """The viewer in Chromium."""

    def __init__(self, driver):
        self.driver = driver
        self.resize(1000, 700)
        driver.get_log("browser")

    def open(self, url):
        self.driver.get("about:blank")
        self.driver.get(url)

    def resize(self, width, height, phone=False):
        metrics = {"width": width, "height": height, "mobile": phone}
        metrics["deviceScaleFactor"] = 3 if phone else 1
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": phone})

    def screenshot(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            self.driver.save_screenshot(f"{folder}/{name}.png")

    def evaluate(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def text(self, selector=".xterm-rows"):
        found = self.evaluate(f"document.querySelector('{selector}')?.innerText") or ""
        return re.sub("\xa0", " ", found)

    def wait_for(self, wanted, selector=".xterm-rows"):
        wait_until(lambda: wanted in self.text(selector), lambda: self.text("body"))

    def type(self, text):
        ActionChains(self.driver).send_keys(text).perform()

    def click(self, name):
        self.driver.find_element("id", name).click()

    def double_click(self, place):
        """WebDriver's own is two single clicks if the first takes half a second."""
        for count in (1, 2):
            for kind in ("mousePressed", "mouseReleased"):
                event = {"type": kind, "button": "left", "clickCount": count, **place}
                self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", event)

    def box(self, selector=".xterm-screen"):
        return self.evaluate(f"document.querySelector('{selector}').getBoundingClientRect()")

    def locate(self, text):
        """The middle of the last place where `text` begins, if the reader can see it there."""
        return self.driver.execute_script(LOCATE, text)

    def wait_to_see(self, text):
        return wait_until(lambda: self.locate(text), lambda: f"{text} in {self.text('body')}")

    def touch(self, kind, *points):
        event = {"type": f"touch{kind}", "touchPoints": list(points)}
        self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", event)

    @contextmanager
    def finger_resting(self, place):
        """Chromium makes a long press only of a touch that it emulates from the mouse."""
        command = self.driver.execute_cdp_cmd
        event = {"x": int(place["x"]), "y": int(place["y"]), "button": "left"}
        command("Emulation.setEmitTouchEventsForMouse", {"enabled": True})
        try:
            command("Input.emulateTouchFromMouseEvent", {"type": "mousePressed", **event})
            yield
        finally:
            command("Input.emulateTouchFromMouseEvent", {"type": "mouseReleased", **event})
            command("Emulation.setEmitTouchEventsForMouse", {"enabled": False})

    def tap(self, name):
        box = self.box(f"#{name}")
        self.touch("Start", {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2})
        self.touch("End")

    def press(self, modifier, key):
        ActionChains(self.driver).key_down(modifier).send_keys(key).key_up(modifier).perform()

    def settle(self):
        """Lets the page draw what it has."""
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(arguments[0])))"
        )

    def complaints(self):
        """Errors in the console, where violations of the security policy appear too."""
        return [entry["message"] for entry in self.driver.get_log("browser")]
