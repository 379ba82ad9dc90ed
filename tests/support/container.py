"""What stands in for a container: bubblewrap, with a real /workspace and its own process ids."""

import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

from support.installation import BWRAP

# --die-with-parent follows the thread that started the process, so one that lasts starts them all.
_launcher = ThreadPoolExecutor(max_workers=1)

_ROOT = """
    --unshare-all --unshare-user --die-with-parent --new-session --cap-drop ALL
    --ro-bind /usr /usr --ro-bind /etc /etc --proc /proc --dev /dev
    --symlink usr/bin /bin --symlink usr/sbin /sbin --symlink usr/lib /lib
    --symlink usr/lib64 /lib64 --dir /root --chdir /workspace
""".split()


class Container:
    """Its /workspace and /tmp are folders under `folder`."""

    def __init__(self, folder, argv, options=(), env=None, pass_fds=(), **popen):
        mounts = []
        for name in ("workspace", "tmp"):
            (folder / name).mkdir(parents=True, exist_ok=True)
            mounts += ["--bind", folder / name, f"/{name}"]
        info, info_writer = os.pipe()
        self.process = _launcher.submit(
            subprocess.Popen,
            [BWRAP, *_ROOT, *mounts, *options, "--info-fd", str(info_writer), "--", *argv],
            env={"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": "/root", **(env or {})},
            stdin=subprocess.DEVNULL,
            pass_fds=(info_writer, *pass_fds),
            **popen,
        ).result()
        os.close(info_writer)
        with open(info) as report:
            self.pid = json.load(report)["child-pid"]

    def kill(self):
        """Returns once every process inside is gone."""
        if self.process.poll() is None:
            os.kill(self.pid, signal.SIGKILL)
        self.process.wait()
