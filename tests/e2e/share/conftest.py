import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from e2e.share.links import HostedLink, Page, RelayedLink


@pytest.fixture(scope="session")
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or shutil.which("chromium-browser")
    for flag in (
        "--headless=new", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
        "--disable-background-networking", "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    ):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    yield driver
    driver.quit()


@pytest.fixture
def page(chromium):
    yield Page(chromium)
    chromium.get("about:blank")


@pytest.fixture
def phone(page):
    page.resize(390, 800, phone=True)
    return page


@pytest.fixture
def share(request, dmx):
    """Starts a session that runs a script and then a shell, and gives a link to it."""
    link = RelayedLink
    if getattr(request, "param", None) == "worker":
        worker = request.getfixturevalue("worker")
        dmx.use(worker.url, worker.key)
        link = HostedLink

    def start(script="", *flags, size="80x24", name="demo/1"):
        shell = f"{script}\nPS1='$ ' exec bash --norc"
        dmx.run("new", name, "-d", "--size", size, "--", "bash", "-c", shell)
        return start.again(*flags, name=name)

    start.again = lambda *flags, name="demo/1": link(dmx, name, *flags)
    return start
