"""Three real coding agents, each set up to talk to mock_model.py in a sandbox with no network."""

import json
import os
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "dunemux/coding-agents"
VERSIONS = {
    "@anthropic-ai/claude-code": "2.1.358",
    "@openai/codex": "0.177.4",
    "opencode-ai": "1.19.5",
}
PORT = 8099
URL = f"http://127.0.0.1:{PORT}"

CODEX_CONFIG = f"""
model = "mock"
model_provider = "mock"
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
model_providers.mock = {{ name = "mock", base_url = "{URL}/v1", wire_api = "responses" }}
"""
OPENCODE_CONFIG = {
    "model": "anthropic/claude-sonnet-4-5",
    "provider": {"anthropic": {"options": {"baseURL": f"{URL}/v1", "apiKey": "unused"}}},
    "permission": {"bash": "ask", "edit": "ask"},
    "autoupdate": False,
    "share": "disabled",
}
OPENCODE_SWITCHES = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")

# Where the program is in node_modules, a file for the home folder, variables and arguments.
SETUPS = {
    "claude": (
        "@anthropic-ai/claude-code-linux-*/claude",
        (".claude.json", json.dumps({"hasCompletedOnboarding": True, "theme": "dark"})),
        [
            f"ANTHROPIC_BASE_URL={URL}",
            "ANTHROPIC_AUTH_TOKEN=unused",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
        ],
        ["--permission-mode", "default"],
    ),
    "codex": (
        "@openai/codex-linux-*/vendor/*/bin/codex",
        (".codex/config.toml", CODEX_CONFIG),
        [],
        ["--no-daemon"],
    ),
    "opencode": (
        "opencode-linux-*64/bin/opencode",
        (".config/opencode/opencode.json", json.dumps(OPENCODE_CONFIG)),
        ["npm_config_offline=true", *(f"OPENCODE_DISABLE_{it}=1" for it in OPENCODE_SWITCHES)],
        [],
    ),
}


def install():
    """About 1 GB from npm, once."""
    manifest = CACHE / "package.json"
    if not manifest.exists() or json.loads(manifest.read_text())["dependencies"] != VERSIONS:
        CACHE.mkdir(parents=True, exist_ok=True)
        packages = [f"{name}@{version}" for name, version in VERSIONS.items()]
        command = ["npm", "install", "--prefix", CACHE, "--save-exact", "--ignore-scripts"]
        subprocess.run([*command, *packages], check=True)


def start(dmx, name):
    """Starts the agent, detached, in a sandbox of its name. Returns the session's target."""
    pattern, (path, text), variables, arguments = SETUPS[name]
    workspace = dmx.root / name
    workspace.mkdir()
    shutil.copy(next((CACHE / "node_modules").glob(pattern)), workspace)
    shutil.copy(HERE / "mock_model.py", workspace)
    dmx.run("new", f"{name}/model", "-d", "--dir", workspace, "--", "python3", "mock_model.py",
            str(PORT))
    dmx.run("wait", f"{name}/model", "--text", "listening")
    script = 'cd && mkdir -p "$(dirname "$0")" && cat >"$0"'
    dmx.run("exec", name, "-i", "--", "sh", "-c", script, path, input=text.encode())
    dmx.run("new", f"{name}/run", "-d", "--size", "80x24", "--", "env", *variables, f"./{name}",
            *arguments)
    return f"{name}/run"
