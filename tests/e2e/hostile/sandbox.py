"""A sandbox with poison wherever a program can put it."""

from e2e.hostile.poison import poison

_PROGRAM = r"""
for i in 0 1 2 3 4 5 6 7 8 9; do printf '%s\r\n' "$1"; done
printf '\033c\033]2;%s\007\033]9;%s\007\033]777;notify;%s;%s\007' "$1" "$1" "$1" "$1"
printf '\033]7;file:///bad%%1b[?7777h\007\033]8;;https://x/%s\007link\033]8;;\007' "$1"
printf '\033c\033]2;%s\007https://example.com/%s\r\nbad output\r\n' "$1" "$1"
cd "$1" && exec "./$2" 1000
"""


def furnish(endpoint):
    """Returns the target of a session that has printed it, and runs in it and as it."""
    folder, program = poison(1), poison(2)
    endpoint.dmx.run("new", f"{endpoint.sandbox}/shell", "-d")
    endpoint.sh(
        'mkdir "$1"; cp /bin/sleep "$1/$2"; echo "$1" >"$2"; ln -s "$1" link; mkfifo "$1.pipe"',
        folder, program,
    )
    target = endpoint.new("hostile", "sh", "-c", _PROGRAM, "sh", folder, program)
    endpoint.dmx.run("wait", target, "--text", "bad output")
    return target
