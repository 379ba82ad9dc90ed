"""A sandbox's limits and system call filter, each tried by a program that wants to get round it.

What needs a cgroup, or could hurt this machine if a guard failed, is in test_guest.py.
"""

import os
import stat
import subprocess
from pathlib import Path

import pytest

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root's files are a danger")
as_user = pytest.mark.skipif(os.geteuid() == 0, reason="the kernel counts no tasks of root")
on_x86 = pytest.mark.skipif(os.uname().machine != "x86_64", reason="it calls by number")
CALLS = """
import ctypes, errno, os
libc = ctypes.CDLL(None, use_errno=True)
def call(*arguments):
    words = [ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]
    return "ok" if libc.syscall(*words) >= 0 else errno.errorcode[ctypes.get_errno()]
"""
# It stops by itself, so that it is harmless where no limit holds.
FORK_UP_TO = """
import os, signal, sys
for count in range(int(sys.argv[1])):
    try:
        if os.fork() == 0:
            os.closerange(0, 3)
            signal.pause()
    except BlockingIOError:
        break
print(count)
"""


@pytest.fixture
def box(boxes):
    boxes.new("box")
    return lambda script, *arguments, **options: boxes.sh("box", script, *arguments, **options)


def python(box, program, *arguments):
    return box('exec /usr/bin/python3 -c "$@"', CALLS + program, *arguments).out.split()


@on_x86
def test_risky_calls_are_refused(box):
    # Unfiltered, each of these succeeds or fails with another error.
    expected = {
        "250, 0, -3, 0": "EPERM",  # keyctl
        "321, 9999, 0, 0": "EPERM",  # bpf
        "298, 0, 0, 0, 0, 0": "EPERM",  # perf_event_open
        "323, 1": "EPERM",  # userfaultfd
        "425, 1, 0": "ENOSYS",  # io_uring_setup
        "41, 40, 1, 0": "EAFNOSUPPORT",  # a vsock
        "41, 40 + (1 << 32), 1, 0": "EAFNOSUPPORT",  # the kernel reads only the lower half
        "135, 0x400000": "EPERM",  # personality(READ_IMPLIES_EXEC)
        "135, 0xffffffff": "ok",  # asking for the personality
        "0x40000000 + 39": "ENOSYS",  # getpid, as x32
    }
    program = "".join(f"print(call({arguments}))\n" for arguments in expected)
    assert dict(zip(expected, python(box, program))) == expected


@on_x86
def test_the_32_bit_way_in_is_filtered_too(box):
    source = """int main(void) {
        int result;
        __asm__ volatile("int $0x80" : "=a"(result) : "a"(288), "b"(0), "c"(-3), "d"(0));
        return -result;
    }"""
    status = box('echo "$1" | cc -x c - -o keyctl && ./keyctl', source, check=False).returncode
    if status == 128 + 11:
        pytest.skip("this kernel runs no 32-bit code")
    assert status == 1 and box("test -x keyctl")


def test_debuggers_and_nested_sandboxes_work(box):
    assert "exited normally" in box("gdb -q -batch -ex run /bin/true 2>&1").out
    assert "+++ exited with 0 +++" in box("strace -f /bin/true").err
    nested = "bwrap --unshare-all --ro-bind / / --dev /dev --tmpfs /tmp --uid 7 id -u"
    assert box(nested).out == "7\n"


def test_chromium_runs_with_its_own_sandbox(box):
    flags = "--headless --disable-gpu --disable-background-networking --no-first-run"
    page = "data:text/html,<script>document.write(6*7)</script>"
    assert "<body>42" in box(f'chromium {flags} --dump-dom "$1"', page, timeout=100).out


def test_signals_from_inside_do_not_end_it(dmx, box):
    box("for signal in TERM INT HUP KILL STOP USR1; do kill -$signal 1; done")
    box("/bin/kill --queue 0 -TERM 1")
    assert box("pgrep -x cat").out


def test_what_is_in_memory_is_bounded(box):
    memory = os.sysconf("SC_PHYS_PAGES")
    sizes = box("stat -f -c %b /tmp /dev/shm").out.split()
    assert [round(memory / int(size)) for size in sizes] == [4, 8]
    assert "Read-only" in box("touch /dev/file", check=False).err
    box("touch /dev/shm/file && echo > /dev/null")


def test_jobs_are_killed_for_memory_before_the_agent(box):
    own = Path("/proc/self/oom_score_adj").read_text()
    assert box("cat /proc/self/oom_score_adj").out == "1000\n"
    # The agent takes its own score back a moment after the job has started.
    box('until [ "$(cat /proc/1/oom_score_adj)" = $1 ]; do :; done', own.strip())


@as_user
def test_forks_stop_at_the_limit_and_the_sandbox_still_answers(dmx, boxes):
    boxes.new("box", "--pids", "48")
    assert boxes.sh("box", "prlimit --nproc=1000 true", check=False).returncode != 0
    forks = boxes.sh("box", 'exec unshare -U python3 -c "$1" 200', FORK_UP_TO).out
    assert 20 < int(forks) < 48
    pids = dmx.json("info", "box")["limits"]["pids"]
    assert pids["limit"] == 48 and int(forks) < pids["used"] <= 48
    assert dmx.json("ls")
    dmx.run("stop", "box", "--yes")


def test_info_and_doctor_say_what_is_enforced(dmx, box):
    limits = dmx.json("info", "box")["limits"]
    if limits["memory"]["enforced"]:
        pytest.skip("systemd gives root a scope here")
    assert limits["pids"].get("limit") == (4096 if os.geteuid() else None)
    assert limits["pids"]["used"] >= 2 and limits["memory"]["used"] > 0
    assert "none is enforced" in dmx.run("info", "box").out
    assert "their memory has no limit" in dmx.run("doctor", check=False).out
    for flag in ("--memory", "1G"), ("--cpus", "1"):
        refusal = f"{flag[0]} cannot be enforced here"
        assert refusal in dmx.run("new", "other", "-d", *flag, check=False).err
        assert refusal in dmx.run("set", "box", *flag, "--yes", check=False).err
    assert [(each["name"], each["state"]) for each in dmx.json("ls")] == [("box", "running")]
    assert box("pgrep -x cat").out


@pytest.mark.parametrize(
    "flag", ["--memory=512", "--memory=1X", "--memory=-1G", "--cpus=0", "--cpus=1e3", "--pids=1"]
)
def test_a_limit_that_makes_no_sense_is_refused(dmx, flag):
    result = dmx.run("new", "box", "-d", flag, check=False)
    assert result.returncode == 2 and "give a" in result.err


def privileged_files(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]
    return [
        path.name
        for path in files
        if path.stat().st_mode & (stat.S_ISUID | stat.S_ISGID)
        or "security.capability" in os.listxattr(path)
    ]


@as_root
@on_x86
def test_root_can_leave_no_setuid_file(boxes, box):
    program = """
fd = os.open("file", os.O_CREAT)
for mode in 0o4755, 0o2755:
    print(call(90, b"file", mode), call(91, fd, mode), call(268, -100, b"file", mode),
          call(452, -100, b"file", mode, 0), call(85, b"creat", mode),
          call(2, b"open", os.O_CREAT, mode), call(257, -100, b"openat", os.O_CREAT, mode),
          call(2, b".", os.O_TMPFILE | os.O_RDWR, mode), call(133, b"mknod", 0o100000 | mode, 0),
          call(259, -100, b"mknodat", 0o100000 | mode, 0))
"""
    assert set(python(box, program)) <= {"EPERM", "ENOSYS"}
    setcap = "import os; os.setxattr('file', 'security.capability', b'\\1\\0\\0\\2' + b'\\1' * 16)"
    assert "OSError" in box('unshare -Ur python3 -c "$1"', setcap, check=False).err
    assert box("chmod 755 file; stat -c %a file").out == "755\n"
    assert privileged_files(boxes.folder("box")) == []


@as_root
def test_a_file_that_openat2_makes_loses_setuid_with_its_first_byte(boxes, box):
    program = """
how = (ctypes.c_uint64 * 3)(os.O_CREAT | os.O_RDWR, 0o6755, 0)
source = os.open("/bin/true", os.O_RDONLY)
for index, fill in enumerate([
    lambda fd: os.write(fd, b"x"), lambda fd: os.ftruncate(fd, 9),
    lambda fd: os.posix_fallocate(fd, 0, 9), lambda fd: os.sendfile(fd, source, 0, 9),
]):
    print(call(437, -100, b"%d" % index, how, 24))
    fill(os.open(str(index), os.O_RDWR))
"""
    assert box('unshare -Ur python3 -c "$1"', CALLS + program).out.split() == ["ok"] * 4
    assert privileged_files(boxes.folder("box")) == []


@as_root
def test_root_cannot_have_an_overlay_copy_a_setuid_file(boxes, box):
    assert os.stat("/usr/bin/su").st_mode & stat.S_ISUID
    overlay = "mount -t overlay -o userxattr,lowerdir=/usr/bin,upperdir=up,workdir=work x both"
    box("mkdir up work both")
    box(f"unshare -Urm sh -c '{overlay} && touch both/su'", check=False)
    assert privileged_files(boxes.folder("box")) == []


def test_system_programs_work_as_they_do_outside(box):
    def outside(command):
        environment = {"PATH": os.defpath, "TERM": "xterm", "LANG": "C.UTF-8"}
        return subprocess.check_output(command, shell=True, env=environment, text=True)

    for command in (
        "lscpu --parse",
        "getconf _NPROCESSORS_CONF",
        "TERM=xterm zsh -ic 'bindkey $terminfo[khome]; bindkey $terminfo[kdch1]' 2>&1 </dev/null",
        "cat /etc/os-release; realpath /etc/localtime /usr/bin/awk; /sbin/ldconfig -p",
        "/usr/bin/python3 -c 'import ssl; print(ssl.create_default_context().cert_store_stats())'",
    ):
        assert box(command).out == outside(command), command


def test_with_can_show_a_file_of_etc_beside_the_others(boxes):
    boxes.new("box", "--with", "/etc/zsh/zshrc", "--with", "/etc/os-release")
    boxes.sh("box", "cd /etc; cat zsh/zshrc zsh/zshenv os-release ssl/openssl.cnf passwd hosts")


def test_sys_shows_no_hardware_identity_and_cannot_be_mounted_anew(box):
    assert box("ls /sys/devices").out == "system\n"
    assert box("unshare -Urmn mount -t sysfs sysfs /tmp", check=False).returncode != 0
