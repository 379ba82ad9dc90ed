/* What a character past ASCII does to the cell before it. Unicode's tables are asked only once. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

enum character_kind {
	/* These begin a cell, unless a zero-width joiner came just before. The value is its width.
	 */
	CHARACTER_NARROW = 1,
	CHARACTER_WIDE = 2,
	/* It joins any cell, and leaves it as wide as it was. */
	CHARACTER_MARK,
	/* It depends: controls, the parts of flags and of other emoji, and the rarest characters.
	 */
	CHARACTER_OTHER,
};

enum {
	CHARACTER_KINDS_KEPT = 0x20000
};

/* For character_kind() alone. A kind is 0 until it has been looked up. */
extern atomic_uchar character_kinds[CHARACTER_KINDS_KEPT];
enum character_kind character_kind_look_up(uint32_t codepoint);

static inline enum character_kind character_kind(uint32_t codepoint)
{
	if (codepoint >= CHARACTER_KINDS_KEPT)
		return CHARACTER_OTHER;
	int kind = atomic_load_explicit(&character_kinds[codepoint], memory_order_relaxed);
	return kind ? (enum character_kind)kind : character_kind_look_up(codepoint);
}
