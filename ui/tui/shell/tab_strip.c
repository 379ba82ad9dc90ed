#include "tui/shell/tab_strip.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/width.h"
#include "tui/core/app.h"
#include "tui/core/marks.h"

enum {
	NAME_COLS = 16,
	MARKER_COLS = 1, /* for the sign that more tabs lie that way */
};

struct tab_text {
	char text[160];
	int cols;
};

/* The tabs from `first` up to `end` are shown, starting at `col`. */
struct strip {
	size_t first, end;
	int col;
};

/* The most urgent of its panes'. The current tab speaks for itself, and a quiet one needs none. */
static struct mark tab_mark(struct workspace *workspace, size_t index)
{
	struct mark most = {0};
	struct pane_list panes = layout_panes(workspace->tabs[index].layout);
	for (int i = 0; i < panes.count && index != workspace->current; i++) {
		struct mark mark = view_mark(workspace_view(workspace, panes.ids[i]));
		if (mark.urgency > most.urgency && mark.symbol != SYMBOL_STOPPED)
			most = mark;
	}
	return most;
}

/* "3:run 4:run 5:run" says nothing, so where sandboxes share a name their own are used. */
static const char *tab_name(struct workspace *workspace, const struct view_label *labels,
                            size_t index)
{
	if (workspace->tabs[index].name)
		return workspace->tabs[index].name;
	const struct sandbox_ref *sandbox =
		&workspace_view(workspace, workspace->tabs[index].focus)->subject.sandbox;
	bool name_is_shared = false, sandbox_is_shared = false;
	for (size_t i = 0; i < workspace->tab_count && sandbox->name[0]; i++) {
		const struct view *other = workspace_view(workspace, workspace->tabs[i].focus);
		if (i == index || workspace->tabs[i].name)
			continue;
		if (sandbox_ref_equals(&other->subject.sandbox, sandbox))
			sandbox_is_shared = true;
		else
			name_is_shared |= text_equals(labels[i].name.text, labels[index].name.text);
	}
	if (!name_is_shared)
		return labels[index].name.text;
	return sandbox_is_shared ? labels[index].title.text : sandbox->name;
}

/*
 * One for each tab, to be freed. Its last column is where its mark goes, so that tabs keep their
 * places as marks come and go.
 */
static struct tab_text *tab_texts(struct workspace *workspace)
{
	struct view_label *labels = xcalloc(workspace->tab_count, sizeof(*labels));
	struct tab_text *texts = xcalloc(workspace->tab_count, sizeof(*texts));
	for (size_t i = 0; i < workspace->tab_count; i++)
		labels[i] = view_describe(workspace_view(workspace, workspace->tabs[i].focus));
	for (size_t i = 0; i < workspace->tab_count; i++) {
		struct span name = text_head(span_of(tab_name(workspace, labels, i)), NAME_COLS);
		snprintf(texts[i].text, sizeof(texts[i].text), " %zu:%.*s%s ", i + 1,
		         (int)name.length, name.data, workspace->tabs[i].zoomed ? " [zoom]" : "");
		texts[i].cols = drawn_width(texts[i].text);
	}
	free(labels);
	return texts;
}

static struct strip fit(struct workspace *workspace, const struct tab_text *texts, int cols)
{
	struct strip strip = {workspace->current, workspace->current + 1};
	int room = cols - 2 * MARKER_COLS - texts[workspace->current].cols;
	for (bool grew = true; grew;) {
		grew = false;
		if (strip.first > 0 && texts[strip.first - 1].cols <= room) {
			room -= texts[--strip.first].cols;
			grew = true;
		}
		if (strip.end < workspace->tab_count && texts[strip.end].cols <= room) {
			room -= texts[strip.end++].cols;
			grew = true;
		}
	}
	strip.col = strip.first > 0 ? MARKER_COLS : 0;
	return strip;
}

int tab_strip_draw(struct app *app, struct area area)
{
	struct workspace *workspace = app_workspace(app);
	const struct theme *theme = app_theme(app);
	struct tab_text *texts = tab_texts(workspace);
	struct strip strip = fit(workspace, texts, area.cols);
	if (strip.first > 0)
		area_text(area, 0, 0, theme->muted, "<");
	int col = strip.col;
	for (size_t i = strip.first; i < strip.end; i++) {
		col = area_text(area, col, 0, i == workspace->current ? theme->badge : theme->text,
		                texts[i].text);
		mark_draw(area, col - 1, theme, tab_mark(workspace, i));
	}
	if (strip.end < workspace->tab_count)
		col = area_text(area, col, 0, theme->muted, ">");
	free(texts);
	return MIN(col, area.cols);
}

bool tab_strip_find(struct app *app, struct area area, int col, size_t *tab)
{
	struct tab_text *texts = tab_texts(app_workspace(app));
	struct strip strip = fit(app_workspace(app), texts, area.cols);
	col -= strip.col;
	for (*tab = strip.first; *tab < strip.end && col >= texts[*tab].cols; ++*tab)
		col -= texts[*tab].cols;
	free(texts);
	return col >= 0 && *tab < strip.end;
}
