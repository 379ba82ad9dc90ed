"""Limits against a real systemd, in a guest, where a guard that fails can do no harm."""

import json
import os
import shlex

import pytest

from e2e.local.guest import Guest

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(1200),
    pytest.mark.skipif(os.geteuid() != 0, reason="building the guest takes root"),
    pytest.mark.skipif(os.uname().machine != "x86_64", reason="the guest is x86-64"),
]
MIB = 1024 * 1024
HOG = "tail /dev/zero"


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    guest = Guest(tmp_path_factory.mktemp("guest"))
    try:
        guest.await_boot()
        yield guest
    finally:
        guest.close()


class Box:
    """A sandbox with one quiet session, which must outlive whatever a test does."""

    def __init__(self, run, flags):
        self.run = run
        run(f"dunemux new box/quiet -d {flags} -- cat")

    def sh(self, script):
        return self.run(f"dunemux exec box -- sh -c {shlex.quote(script)}; echo status $?")

    def limits(self):
        return json.loads(self.run("dunemux info box --json"))["limits"]

    def assert_alive(self):
        assert self.sh("grep -lx cat /proc/[0-9]*/comm").endswith("/comm\nstatus 0\n")


@pytest.fixture
def new(guest):
    users = []

    def new(flags="", run=guest.user):
        users.append(run)
        return Box(run, flags)

    yield new
    for run in users:
        run("dunemux rm box --yes", check=False)


def test_the_defaults_hold_and_outlast_a_logout(guest, new):
    box = new()
    total = int(guest.root("grep MemTotal /proc/meminfo").split()[1]) * 1024
    limits = box.limits()
    assert total / 2 - MIB < limits["memory"]["limit"] <= total / 2
    assert limits["pids"]["limit"] == 4096 and not limits["cpus"]["enforced"]
    guest.root("until loginctl show-user user | grep -q State=closing; do sleep 0.2; done")
    assert guest.root("systemctl is-active user@1000") == "active\n"
    box.assert_alive()
    guest.user("dunemux stop box --yes")
    guest.root("while systemctl -q is-active user@1000; do sleep 0.2; done")


@pytest.mark.parametrize("who, flag", [("user", ""), ("root", ""), ("user", "--no-isolation")])
def test_a_job_that_is_killed_for_memory_says_so_and_the_others_live(guest, new, who, flag):
    box = new(f"--memory 100M --cpus 0.9 {flag}", getattr(guest, who))
    assert box.sh(f"exec {HOG}").endswith("the sandbox ran out of memory\nstatus 137\n")
    assert "memory" not in box.sh("kill -9 $$")
    box.run(f"dunemux new box/hog -d -- {HOG}; dunemux wait box/hog --exit", check=False)
    assert "the sandbox ran out of memory" in box.run("dunemux capture box/hog")
    box.assert_alive()
    limits = box.limits()
    assert limits["memory"]["kills"] == 2 and limits["cpus"]["limit"] == 0.9
    box.run("dunemux stop box --yes")
    assert "the sandbox ran out of memory" in box.run("dunemux capture box/hog")


def test_it_cannot_raise_its_limit_or_get_round_it_with_files(new):
    box = new("--memory 100M")
    box.sh("echo max > /sys/fs/cgroup/memory.max")
    again = "mount -t cgroup2 none /tmp && echo mounted && echo max > /tmp/memory.max"
    assert "mounted" in box.sh(f"unshare -UrmC sh -c '{again}'")
    assert box.sh("cat /sys/fs/cgroup/memory.max") == f"{100 * MIB}\nstatus 0\n"
    assert box.sh("cat /dev/zero > /tmp/a; cat /dev/zero > /dev/shm/a").count("No space") == 2
    box.assert_alive()


def test_a_fork_bomb_is_held_and_can_be_killed(new):
    box = new("--pids 64")
    bomb = "perl -e 'fork // sleep 1 while 1'"
    box.run(f"dunemux new box/bomb -d -- {bomb}")
    while box.limits()["pids"]["used"] < 56:
        pass
    assert box.limits()["pids"]["used"] <= 64
    box.run("dunemux kill box/bomb")
    box.assert_alive()


def test_without_systemd_a_job_is_the_first_to_go(guest, new):
    def run(script, check=True):
        return guest.user(f"unset XDG_RUNTIME_DIR; {script}", check)

    box = new(run=run)
    assert not box.limits()["memory"]["enforced"]
    hold = """perl -e '$x = "a" x 2e7; print "held\\n"; sleep'"""
    run(f"dunemux new box/small -d -- {hold}; dunemux wait box/small --text held")
    # This calls the OOM killer, without the minutes of thrashing before a real shortage.
    guest.root("echo f > /proc/sysrq-trigger")
    run("dunemux wait box/small --exit", check=False)
    assert "the machine ran out of memory" in run("dunemux capture box/small")
    box.assert_alive()


def test_doctor_names_the_limits(guest):
    report = guest.user("dunemux doctor", check=False)
    assert "MiB of memory" in report and "4096 processes" in report and "--cpus can" in report


def test_etc_shows_what_packages_shipped_and_follows_changes(guest, new):
    shipped = guest.root("cat /etc/gai.conf")
    guest.root(
        "echo sesame > /etc/pip.conf; echo '# sesame' >> /etc/deluser.conf;"
        "mkdir -p /etc/ssl/certs; (umask 77; echo sesame > /etc/ssl/certs/key.pem);"
        "ln -s /etc/pip.conf /etc/link; (umask 77; echo sesame > /usr/local/private)"
    )
    box = new(run=guest.root)
    assert box.sh("cat /etc/gai.conf") == f"{shipped}status 0\n"
    assert box.sh("grep -Rls sesame /etc/*.conf /etc/ssl /etc/link /usr/local/private") == (
        "status 2\n"
    )
    guest.root("chmod 600 /etc/gai.conf; echo new > /etc/ssl/certs/new.pem")
    guest.root("dunemux set box --with /etc/pip.conf --with /etc/ssl/certs/key.pem --yes")
    assert box.sh("cd /etc; cat gai.conf pip.conf ssl/certs/*.pem 2> /dev/null") == (
        "sesame\nsesame\nnew\nstatus 1\n"
    )


def test_where_usr_stays_roots_no_overlay_can_be_mounted(guest, new):
    guest.root("modprobe overlay; mount -t ramfs none /usr/games")
    box = new(run=guest.root)
    guest.root("umount /usr/games")
    overlay = "mount -t overlay -o userxattr,lowerdir=/usr/bin,upperdir=up,workdir=work x both"
    assert "denied" in box.sh(f"mkdir up work both; unshare -Urm {overlay}")
    assert box.sh("bwrap --ro-bind / / true") == "status 0\n"
