"""Text that would work a terminal, and what may be seen of it."""

import random
import re

# Each is harmless, and is nothing that dunemux itself sends.
PIECES = [
    "\x1b[?7777h", "\x1b]7777;x\x07", "\x1bP7777x\x1b\\", "\x1b_7777\x1b\\", "\x1b", "\x07", "\x08",
    "\r", "\x0e", "\x7f", "\x9b?7777h", "\x9d7777;x\x9c", "\u202e", "\x1b\\\x1b[7777m", "é",
]
_CONTROL = r"\x00-\x1f\x7f-\x9f\u202a-\u202e"
_TEXT = f"[^{_CONTROL}]*"
# All that the painter and the TUI send: queries, modes, styles, movement and the title.
_OWN_SEQUENCE = re.compile(
    r"\x1b\[(?![^a-zA-Z]*7777)[<=>?]?[0-9;:]*[ $]?[a-zA-Z]|\x1b[M=>]|\x1bP\$qm\x1b\\"
    r"|\x1b_Gi=1,a=q,f=24,s=1,v=1;AAAA\x1b\\"
    rf"|\x1b\](?:2|4|8|9|10|11|12);{_TEXT}(?:\x1b\\|\x07)|[\r\n\x07\x18]"
)


def poison(seed):
    """Every piece, in an order of the seed's choosing, after a word to look for."""
    return "bad" + "".join(random.Random(seed).sample(PIECES, len(PIECES)))


def poisoned(value, text, chosen, key=None):
    """A JSON value, with `text` added to each string for whose key `chosen` holds."""
    if isinstance(value, dict):
        return {name: poisoned(item, text, chosen, name) for name, item in value.items()}
    if isinstance(value, list):
        return [poisoned(item, text, chosen, key) for item in value]
    return value + text if isinstance(value, str) and chosen(key) else value


def assert_plain(output):
    text = output.decode()
    assert not re.search(f"[{_CONTROL}]", re.sub(r"[\n\t]", "", text)), repr(text)


def assert_only_our_sequences(output):
    assert_plain(_OWN_SEQUENCE.sub("", output.decode()).encode())
