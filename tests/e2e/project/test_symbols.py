"""The linker takes the first definition that it finds in static libraries, and says nothing."""

import re
import subprocess
from collections import defaultdict

from support.installation import BUILD


def test_no_name_is_defined_twice():
    libraries = [path for root in ("src", "ui") for path in (BUILD / root).rglob("lib*.a")]
    listing = subprocess.run(
        ["nm", "-A", "--extern-only", "--defined-only", *libraries],
        capture_output=True, check=True, text=True,
    )
    places = defaultdict(list)
    for place, name in re.findall(r"^(.*):[0-9a-f]+ \w ([a-z]\w*)$", listing.stdout, re.MULTILINE):
        places[name].append(place)
    assert "buffer_append" in places
    assert {name: found for name, found in places.items() if len(found) > 1} == {}
