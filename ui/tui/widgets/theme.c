#include "tui/widgets/theme.h"

#include "tty/paint/color.h"

#define INDEXED(index) ((uint32_t)(COLOR_INDEXED | (index)))

enum {
	BLACK,
	RED,
	GREEN,
	YELLOW,
	BLUE,
	CYAN = 6,
	GREY,
	WHITE = 15,
};

static const struct color_scheme DARK = {
	.accent = INDEXED(75),
	.on_accent = INDEXED(16),
	.good = INDEXED(114),
	.warning = INDEXED(179),
	.danger = INDEXED(203),
	.muted = INDEXED(246),
	.border = INDEXED(240),
	.raised = INDEXED(236),
	.chosen = INDEXED(24),
	.on_raised = INDEXED(254),
};

static const struct color_scheme LIGHT = {
	.accent = INDEXED(25),
	.on_accent = INDEXED(231),
	.good = INDEXED(28),
	.warning = INDEXED(130),
	.danger = INDEXED(160),
	.muted = INDEXED(241),
	.border = INDEXED(249),
	.raised = INDEXED(254),
	.chosen = INDEXED(153),
	.on_raised = INDEXED(234),
};

/* For a terminal that does not tell its background: middle tones, which show on black and white. */
static const struct color_scheme EITHER = {
	.accent = INDEXED(33),
	.on_accent = INDEXED(231),
	.good = INDEXED(35),
	.warning = INDEXED(172),
	.danger = INDEXED(167),
	.muted = INDEXED(244),
	.border = INDEXED(243),
	.raised = INDEXED(235),
	.chosen = INDEXED(17),
	.on_raised = INDEXED(254),
};

static const struct color_scheme SIXTEEN_COLORS = {
	.accent = INDEXED(CYAN),
	.on_accent = INDEXED(BLACK),
	.good = INDEXED(GREEN),
	.warning = INDEXED(YELLOW),
	.danger = INDEXED(RED),
	.raised = INDEXED(BLACK),
	.chosen = INDEXED(BLUE),
	.on_raised = INDEXED(WHITE),
};

static uint32_t blend(uint32_t from, uint32_t to, uint32_t percent)
{
	uint32_t color = COLOR_RGB;
	for (int shift = 0; shift < 24; shift += 8) {
		uint32_t sum = ((from >> shift) & 0xff) * (100 - percent) +
		               ((to >> shift) & 0xff) * percent;
		color |= (sum / 100) << shift;
	}
	return color;
}

/* Surfaces are shades of the user's own background, so that they suit a tinted one. */
static struct color_scheme scheme_for_background(const struct outer_palette *palette)
{
	uint32_t background = palette->colors.background;
	bool light = color_brightness(background) > 128;
	struct color_scheme scheme = light ? LIGHT : DARK;
	if (palette->depth == DEPTH_24_BIT) {
		uint32_t opposite = light ? 0x000000 : 0xffffff;
		scheme.raised = blend(background, opposite, 9);
		scheme.border = blend(background, opposite, 28);
		scheme.muted = blend(background, opposite, 58);
		scheme.chosen = blend(background, palette_default((int)(scheme.accent & 0xff)), 26);
	}
	return scheme;
}

static struct color_scheme choose_scheme(enum config_theme name,
                                         const struct outer_palette *palette)
{
	if (palette->depth > DEPTH_256)
		return SIXTEEN_COLORS;
	if (name != THEME_AUTO)
		return name == THEME_LIGHT ? LIGHT : DARK;
	return palette->known ? scheme_for_background(palette) : EITHER;
}

static struct color_scheme recolored(struct color_scheme scheme, const struct color_scheme *user)
{
#define TAKE(color) (scheme.color = user->color ? user->color : scheme.color)
	TAKE(accent);
	TAKE(on_accent);
	TAKE(good);
	TAKE(warning);
	TAKE(danger);
	TAKE(muted);
	TAKE(border);
	TAKE(raised);
	TAKE(chosen);
	TAKE(on_raised);
#undef TAKE
	return scheme;
}

static struct style faint(uint32_t color)
{
	return (struct style){.foreground = color, .attributes = color ? 0 : ATTRIBUTE_DIM};
}

static struct theme colored_theme(struct color_scheme scheme)
{
	bool few = scheme.muted == COLOR_DEFAULT;
	uint32_t ink = few ? INDEXED(BLACK) : INDEXED(16);
	uint32_t amber = few ? INDEXED(YELLOW) : INDEXED(214);
	return (struct theme){
		.muted = faint(scheme.muted),
		.heading = {.attributes = ATTRIBUTE_BOLD},
		.accent = {.foreground = scheme.accent},
		.key = {.foreground = scheme.accent, .attributes = ATTRIBUTE_BOLD},
		.good = {.foreground = scheme.good},
		.warning = {.foreground = scheme.warning},
		.danger = {.foreground = scheme.danger},
		.border = faint(scheme.border),
		.border_focused = {.foreground = scheme.accent},
		.bar = {.foreground = scheme.on_raised, .background = scheme.raised},
		.badge = {scheme.on_accent, scheme.accent, .attributes = few ? 0 : ATTRIBUTE_BOLD},
		.badge_warning = {ink, amber, .attributes = few ? 0 : ATTRIBUTE_BOLD},
		.selected = {.foreground = scheme.on_raised, .background = scheme.chosen},
		.selected_unfocused = {.foreground = scheme.on_raised, .background = scheme.raised},
		.selection = {.foreground = scheme.on_accent, .background = scheme.accent},
		.match = {.foreground = ink, .background = few ? INDEXED(GREY) : INDEXED(186)},
		.current_match = {.foreground = ink, .background = amber},
	};
}

static struct theme colorless_theme(void)
{
	const struct style bold = {.attributes = ATTRIBUTE_BOLD};
	const struct style reverse = {.attributes = ATTRIBUTE_REVERSE};
	const struct style strong = {.attributes = ATTRIBUTE_REVERSE | ATTRIBUTE_BOLD};
	const struct style underlined = {.attributes = ATTRIBUTE_BOLD,
	                                 .underline = UNDERLINE_SINGLE};
	return (struct theme){
		.muted = faint(COLOR_DEFAULT),
		.border = faint(COLOR_DEFAULT),
		.heading = bold,
		.accent = bold,
		.key = bold,
		.warning = bold,
		.danger = bold,
		.border_focused = bold,
		.badge = reverse,
		.badge_warning = strong,
		.selected = reverse,
		.selected_unfocused = bold,
		.selection = reverse,
		.match = underlined,
		.current_match = strong,
	};
}

struct theme theme_make(enum config_theme name, const struct color_scheme *colors,
                        const struct outer_palette *palette, bool ascii)
{
	static const struct outer_palette untold = {0};
	palette = palette ? palette : &untold;
	struct theme theme =
		name == THEME_MONO || palette->depth == DEPTH_NONE
			? colorless_theme()
			: colored_theme(recolored(choose_scheme(name, palette), colors));
	theme.ascii = ascii;
	return theme;
}

const char *theme_symbol(const struct theme *theme, enum symbol symbol)
{
	static const char *const symbols[SYMBOL_COUNT][2] = {
		[SYMBOL_RUNNING] = {"●", "*"},   [SYMBOL_STOPPED] = {"○", "o"},
		[SYMBOL_UNKNOWN] = {"◌", "?"},   [SYMBOL_POINTER] = {"▸", ">"},
		[SYMBOL_ATTENTION] = {"◆", "!"}, [SYMBOL_DONE] = {"✓", "+"},
		[SYMBOL_FAILED] = {"✗", "x"},    [SYMBOL_UP] = {"↑", "^"},
		[SYMBOL_DOWN] = {"↓", "v"},      [SYMBOL_RIGHT] = {"→", ">"},
		[SYMBOL_SEPARATOR] = {"·", "-"}, [SYMBOL_BAR_FULL] = {"━", "#"},
		[SYMBOL_BAR_EMPTY] = {"─", "-"}, [SYMBOL_SCROLL_THUMB] = {"▐", "#"},
	};
	return symbols[symbol][theme->ascii];
}

const char *theme_line(const struct theme *theme, unsigned sides)
{
	static const char *const lines[][2] = {
		{" ", " "}, {"│", "|"}, {"│", "|"}, {"│", "|"}, {"─", "-"}, {"┘", "+"},
		{"┐", "+"}, {"┤", "+"}, {"─", "-"}, {"└", "+"}, {"┌", "+"}, {"├", "+"},
		{"─", "-"}, {"┴", "+"}, {"┬", "+"}, {"┼", "+"},
	};
	return lines[sides % COUNT_OF(lines)][theme->ascii];
}
