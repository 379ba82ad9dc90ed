"""The manual's links lead somewhere, and the README reaches every page."""

import re

from support.installation import SOURCE

PAGES = sorted((SOURCE / "doc").glob("*.md"))


def links(page):
    return re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)\s]*))?\)", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_no_link_is_broken():
    broken = []
    for page in [SOURCE / "README.md", *PAGES]:
        for path, anchor in links(page):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    listed = {path for path, _ in links(SOURCE / "README.md")}
    assert PAGES and [page.name for page in PAGES if f"doc/{page.name}" not in listed] == []
