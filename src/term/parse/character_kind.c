#include "term/parse/character_kind.h"

#include "base/width.h"

enum {
	ZERO_WIDTH_JOINER = 0x200d,
	NARROW_PICTOGRAPH = 0x261d, /* a pointing finger, which a skin tone or U+FE0F widens */
};

atomic_uchar character_kinds[CHARACTER_KINDS_KEPT];

static enum character_kind classify(uint32_t codepoint)
{
	struct grapheme alone = grapheme_start(codepoint);
	if (codepoint == ZERO_WIDTH_JOINER || alone.half_flag)
		return CHARACTER_OTHER;
	struct grapheme before = grapheme_start(NARROW_PICTOGRAPH);
	if (grapheme_extend(&before, codepoint))
		return before.width == 1 ? CHARACTER_MARK : CHARACTER_OTHER;
	return alone.width > 0 ? (enum character_kind)alone.width : CHARACTER_OTHER;
}

enum character_kind character_kind_look_up(uint32_t codepoint)
{
	enum character_kind kind = classify(codepoint);
	atomic_store_explicit(&character_kinds[codepoint], kind, memory_order_relaxed);
	return kind;
}
