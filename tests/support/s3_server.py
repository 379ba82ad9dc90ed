"""rclone as a real S3 server, on the loopback."""

import os
import shutil
import socket
import subprocess

import pytest

from support.sockets import free_port
from support.waiting import wait_until

RCLONE = shutil.which("rclone")
KEY_ID, SECRET = "test-key-id-0123456", "test-secret-key-0123456789"

needs_fuse = pytest.mark.skipif(
    not RCLONE or not os.access("/dev/fuse", os.W_OK), reason="needs rclone and /dev/fuse"
)


class S3Server:
    """Has one bucket, "photos", whose files are in `files`."""

    def __init__(self, folder):
        self.folder, self.files = folder, folder / "photos"
        (self.files / "2026").mkdir(parents=True)
        (self.files / "2026/a.txt").write_text("from the bucket")
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self):
        options = ["--addr", f"127.0.0.1:{self.port}", "--auth-key", f"{KEY_ID},{SECRET}"]
        self.process = subprocess.Popen(
            [RCLONE, "serve", "s3", "--config", os.devnull, "-q", *options, self.folder]
        )
        wait_until(self._listens, "the S3 server")

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        self.process.kill()
        self.process.wait()
