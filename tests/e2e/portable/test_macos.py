"""The client compiles against macOS's own headers, which zig carries. Nothing is linked or run."""

import json
import os
import shlex
import shutil
import subprocess
import sysconfig
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.installation import BUILD, SOURCE

FOLDER = BUILD / "macos"
# The libraries' headers are this machine's. They come last, so that they replace none of macOS's.
OPTIONS = ["-target", "aarch64-macos", "-idirafter", "/usr/include", "-O0", "-g0"]
# Not for C++, whose standard library would find glibc's types there.
C_OPTIONS = ["-idirafter", "/usr/include/" + sysconfig.get_config_var("MULTIARCH")]


@pytest.fixture
def zig():
    program = shutil.which("zig") or FOLDER / "zig/bin/zig"
    if not os.path.exists(program):
        assert shutil.which("micromamba"), "this needs zig, or micromamba to install it"
        subprocess.run(["micromamba", "create", "-qy", "-p", FOLDER / "zig", "-c", "conda-forge",
                        "zig"], check=True)
    return program


@pytest.mark.slow
@pytest.mark.timeout(1200)
def test_every_file_of_the_client_compiles_without_a_warning(zig):
    tree = FOLDER / "tree"
    shutil.rmtree(tree, ignore_errors=True)
    subprocess.run(["meson", "setup", "-Dlocal=false", "-Dtests=disabled", "-Dviewer=disabled",
                    "-Dwerror=true", "-Dbuildtype=plain", tree, SOURCE],
                   env={**os.environ, "CC": "cc", "CXX": "c++"}, check=True)

    def errors(entry):
        options = [word for word in shlex.split(entry["command"])
                   if word.startswith(("-D", "-I", "-std=", "-W")) and word != "-Winvalid-pch"]
        language = ["c++"] if entry["file"].endswith(".cc") else ["cc", *C_OPTIONS]
        result = subprocess.run(
            [zig, *language, *OPTIONS, *options, "-Wno-unknown-warning-option",
             "-c", entry["file"], "-o", entry["output"]],
            cwd=tree, env={**os.environ, "ZIG_GLOBAL_CACHE_DIR": str(FOLDER / "cache")},
            capture_output=True, text=True)
        return f"{entry['file']}:\n{result.stderr}" if result.returncode else ""

    entries = json.loads((tree / "compile_commands.json").read_text())
    assert {"main.c", "re2_binding.cc"} <= {os.path.basename(each["file"]) for each in entries}
    generated = [each["file"] for each in entries if not (tree / each["file"]).exists()]
    subprocess.run(["ninja", "-C", tree, *generated], check=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = "".join(pool.map(errors, entries))
    assert not failures, failures
