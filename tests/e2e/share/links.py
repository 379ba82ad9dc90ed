"""Share links, and the two ways to open one in a test."""

import re
import signal
from urllib.parse import urlsplit

from selenium.webdriver import ActionChains

from support.waiting import PATIENCE, wait_until
from support.wire import TerminalSocket, Wire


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

    def box(self, selector=".xterm-screen"):
        return self.evaluate(f"document.querySelector('{selector}').getBoundingClientRect()")

    def complaints(self):
        """Errors in the console, where violations of the security policy appear too."""
        return [entry["message"] for entry in self.driver.get_log("browser")]
