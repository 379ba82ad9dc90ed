"""The agent that is sent to other machines, as built for this CPU."""

import platform

import pytest

from support.installation import BUILD

STATIC_AGENT = BUILD / f"src/agent/static/dunemux-agent-{platform.machine()}"

# In a sanitizer build the file is a copy of the ordinary agent, which needs our libraries.
needs_static_agent = pytest.mark.skipif(
    "-fsanitize=" in (BUILD / "build.ninja").read_text(), reason="sanitizers link dynamically")
