"""What -Dlocal=false builds asks nothing of Linux or glibc in particular."""

import re
import subprocess

import pytest

from support.installation import SOURCE

# Beyond POSIX.1-2024, but every Unix has them from BSD.
FROM_BSD = {"sys/file.h", "sys/ioctl.h", "sys/param.h", "cfmakeraw", "flock", "ioctl", "strcasestr",
            "strsep", "timegm"}

POSIX_HEADERS = set("""
    aio arpa/inet assert complex ctype dirent dlfcn endian errno fcntl fenv float fnmatch ftw glob
    grp iconv inttypes langinfo libgen limits locale math net/if netdb netinet/in netinet/tcp poll
    pthread pwd regex sched search semaphore setjmp signal spawn stdalign stdarg stdatomic stdbool
    stddef stdint stdio stdlib stdnoreturn string strings sys/mman sys/resource sys/select
    sys/socket sys/stat sys/statvfs sys/time sys/times sys/types sys/uio sys/un sys/utsname sys/wait
    syslog termios threads time uchar unistd wchar wctype wordexp""".split())
LIBRARY_HEADERS = r"(archive|curl/|ini\.|jansson|libwebsockets|lz4|openssl/|sodium|term\.|" \
    r"utf8proc|uv\.|vterm|zlib|gif_lib|png\.|sixel\.|turbojpeg|emmintrin|arm_neon)"

# glibc declares these only along with its own extensions. macOS lacks the others of their kind,
# such as pipe2 and accept4: base/host.h has what to call instead.
NEW_IN_POSIX_2024 = {"asprintf", "memmem", "mkostemp", "ptsname_r", "vasprintf"}

OLDER_BUT_NOT_IN_MACOS = set("""
    clock_nanosleep fdatasync fexecve posix_fadvise posix_fallocate pthread_barrier_init
    pthread_condattr_setclock pthread_mutex_timedlock pthread_spin_init sem_init sem_timedwait
    sigqueue sigtimedwait sigwaitinfo timer_create""".split())

LINUX_MACROS = r"""\b(O_(PATH|TMPFILE|NOATIME|DIRECT)|AT_EMPTY_PATH|RENAME_[A-Z]+|SO_PEERCRED|ucred
    |F_[GS]ETPIPE_SZ|POLLRDHUP|MSG_MORE|TIOCGPT\w+|TCP_(CORK|QUICKACK|KEEPIDLE|USER_TIMEOUT)
    |SOCK_(CLOEXEC|NONBLOCK)|CLOCK_(BOOTTIME|\w+_COARSE)|SIG(PWR|STKFLT)|HOST_NAME_MAX
    |TEMP_FAILURE_RETRY)\b"""
COMMENTS_AND_OPTIONAL_CODE = r"/\*.*?\*/|#ifdef .*?#(else|endif)"


def portable_sources():
    local_build = (SOURCE / "src/local/meson.build").read_text()
    always_built = re.findall(r"'(\w+)\.c'", local_build.split("if not get_option('local')")[1])
    for root in ("src", "ui"):
        for path in (SOURCE / root).rglob("*.[ch]"):
            name = path.relative_to(SOURCE)
            is_local = name.parts[1] == "local" and path.stem not in always_built
            if not (is_local or name.parts[1] in ("agent", "gateway")
                    or path.stem.endswith("_linux")
                    or "node_modules" in path.parts):
                text = re.sub(COMMENTS_AND_OPTIONAL_CODE, "", path.read_text(), flags=re.DOTALL)
                yield str(name), text


def test_each_linux_file_has_a_posix_one_beside_it():
    files = list((SOURCE / "src").rglob("*_linux.c"))
    assert files
    for path in files:
        assert path.with_name(path.name.replace("_linux", "_posix")).exists()


def test_no_header_macro_or_path_is_linuxs_own():
    found = []
    for name, text in portable_sources():
        for header in re.findall(r"^#include <(.*)>", text, re.MULTILINE):
            if not (header[:-2] in POSIX_HEADERS or header in FROM_BSD
                    or re.match(LIBRARY_HEADERS, header)):
                found.append((name, header))
        found += [(name, match[0]) for match in re.finditer(LINUX_MACROS, text, re.VERBOSE)]
        # The backends' scripts run in a sandbox, which is always Linux.
        if not name.startswith("src/backend/"):
            found += [(name, path) for path in re.findall('"/(?:proc|sys)/', text)]
    assert found == []


@pytest.mark.parametrize("names, header", [
    ("st_[acm]tim", '"base/host.h"'),
    ("mkdtemp|mkostemp|mkstemps", "<unistd.h>"),
])
def test_what_macos_declares_elsewhere_comes_with_that_header(names, header):
    assert [name for name, text in portable_sources()
            if re.search(rf"\b({names})\b", text) and header not in text] == []


def declared_functions(headers, feature):
    includes = "".join(f"#include <{header}.h>\n" for header in sorted(headers))
    text = subprocess.run(["cc", "-E", "-P", "-std=c11", feature, "-"], input=includes,
                          capture_output=True, check=True, text=True).stdout
    return set(re.findall(r"\b([a-z]\w+) ?\(", text))


def test_no_call_is_an_extension_of_the_c_library():
    extensions = (declared_functions(POSIX_HEADERS, "-D_GNU_SOURCE")
                  - declared_functions(POSIX_HEADERS, "-D_XOPEN_SOURCE=700")
                  - NEW_IN_POSIX_2024 - FROM_BSD)
    assert {"memrchr", "renameat2", "syscall"} <= extensions
    assert [
        (name, call)
        for name, text in portable_sources()
        for call in re.findall(r"(?<![\w.>])([a-z]\w+)\(", text)
        if call in extensions or call in OLDER_BUT_NOT_IN_MACOS
    ] == []
