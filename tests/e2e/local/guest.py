"""A QEMU guest with systemd and cgroup v2, and this build in it. It has no network."""

import base64
import hashlib
import io
import os
import re
import shlex
import subprocess
import tarfile
from pathlib import Path

from support.installation import AGENT, BWRAP, DUNEMUX

BUILD_SCRIPT = Path(__file__).with_name("build_guest.sh")
# Each line that it reads is a script, and each that it writes a status and the output.
START = b"""
ldconfig
printf '[Login]\\nUserStopDelaySec=0\\n' >> /etc/systemd/logind.conf
systemctl restart systemd-logind
exec < /dev/ttyS1 > /dev/ttyS1
stty raw -echo
echo ready
while read -r line; do
    echo "$line" | base64 -d > /run/script
    sh /run/script < /dev/null > /run/output 2>&1
    echo "$? $(base64 -w0 /run/output)"
done
"""


def guest_folder():
    """Built once for each version of the script, which takes minutes."""
    version = hashlib.sha256(BUILD_SCRIPT.read_bytes()).hexdigest()[:12]
    cache = os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")
    folder = Path(cache, "dunemux-guest", version)
    if not (folder / "root.img").exists():
        subprocess.run(["nice", BUILD_SCRIPT, folder], check=True)
    return folder


def pack_programs(path):
    listing = subprocess.check_output(["ldd", DUNEMUX, AGENT], text=True)
    libraries = set(re.findall(r"=> (/\S+)", listing))
    with tarfile.open(path, "w", dereference=True) as archive:
        for program in DUNEMUX, AGENT, BWRAP:
            archive.add(program, f"usr/local/bin/{Path(program).name}")
        for library in libraries:
            if not Path(library).name.startswith(("libc.", "libm.")):
                archive.add(library, f"usr/local/lib/{Path(library).name}")
        start = tarfile.TarInfo("opt/start")
        start.size = len(START)
        archive.addfile(start, io.BytesIO(START))


class Guest:
    def __init__(self, scratch):
        folder = guest_folder()
        pack_programs(scratch / "programs.tar")
        self.qemu = subprocess.Popen(
            [
                *"qemu-system-x86_64 -accel tcg -m 1024 -nic none -display none -snapshot".split(),
                *("-kernel", folder / "vmlinuz", "-initrd", folder / "initrd.img"),
                *("-append", "root=/dev/vda rw quiet console=ttyS0 mitigations=off panic=-1"),
                *("-drive", f"file={folder}/root.img,format=raw,if=virtio"),
                *("-drive", f"file={scratch}/programs.tar,format=raw,if=virtio"),
                *("-serial", f"file:{scratch}/console", "-serial", "stdio", "-no-reboot"),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def await_boot(self):
        assert self.qemu.stdout.readline() == "ready\n"

    def close(self):
        self.qemu.kill()
        self.qemu.communicate()

    def root(self, script, check=True):
        """What it printed, on either stream."""
        encoded = base64.b64encode(f"export HOME=/root\n{script}".encode()).decode()
        print(encoded, file=self.qemu.stdin, flush=True)
        status, _, output = self.qemu.stdout.readline().partition(" ")
        output = base64.b64decode(output).decode(errors="replace")
        assert not check or status == "0", (script, status, output)
        return output

    def user(self, script, check=True):
        """In a login of its own, which ends with the script."""
        return self.root(f"runuser -l user -c {shlex.quote(script)}", check)
