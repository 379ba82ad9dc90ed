#include "tui/features/sharing/viewers.h"

#include "client/attachment/attachment.h"
#include "client/share/viewer_counts.h"
#include "tui/core/app.h"

struct sharing {
	struct app *app;

	/* The board's last answer. */
	struct job_ref asked;
	bool shared;
	size_t viewers;
};

static void on_board_changed(void *context)
{
	struct sharing *sharing = context;
	sharing_refresh(sharing);
	app_redraw(sharing->app);
}

struct sharing *sharing_create(struct app *app)
{
	struct sharing *sharing = scope_alloc(app->scope, sizeof(*sharing));
	sharing->app = app;
	viewer_counts_watch(app->scope, on_board_changed, sharing);
	return sharing;
}

void sharing_refresh(struct sharing *sharing)
{
	sharing->asked = (struct job_ref){0};
}

bool sharing_viewers(struct sharing *sharing, const struct view *view, size_t *viewers)
{
	if (!view->subject.id[0])
		return false;
	if (!job_ref_equals(&sharing->asked, &view->subject)) {
		sharing->asked = view->subject;
		sharing->shared = viewer_counts_read(&view->subject, &sharing->viewers);
	}
	size_t remote =
		view->attachment ? stream_status(attachment_stream(view->attachment))->viewers : 0;
	*viewers = sharing->viewers + remote;
	return sharing->shared || remote > 0;
}
