#include "tui/widgets/progress.h"

#include <sys/param.h>

const char *spinner_symbol(const struct theme *theme, uint64_t now_ms)
{
	static const char *const dots[] = {"⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"};
	static const char *const strokes[] = {"|", "/", "-", "\\"};
	uint64_t frame = now_ms / SPINNER_FRAME_MS;
	return theme->ascii ? strokes[frame % COUNT_OF(strokes)] : dots[frame % COUNT_OF(dots)];
}

void progress_draw(struct area area, const struct theme *theme, uint64_t done, uint64_t total)
{
	int full = area.cols;
	if (done < total)
		full = MIN((int)((double)done / (double)total * area.cols), area.cols - 1);
	for (int col = 0; col < area.cols; col++)
		area_text(area, col, 0, col < full ? theme->accent : theme->border,
		          theme_symbol(theme, col < full ? SYMBOL_BAR_FULL : SYMBOL_BAR_EMPTY));
}
