#include "tui/shell/tui.h"

#include "client/core/client.h"
#include "loop/loop.h"
#include "tui/core/app.h"

bool tui_run(const struct tui_options *options, struct buffer *farewell, struct error *error)
{
	struct app *app = app_create(options, error);
	if (!app)
		return false;
	loop_run(client_loop(options->client));
	bool succeeded = app_conclude(app, farewell, error);
	app_destroy(app);
	return succeeded;
}
