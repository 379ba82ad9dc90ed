#include "cli/full_screen.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/output.h"
#include "client/endpoints/endpoints.h"
#include "store/plain_text.h"

bool full_screen_possible(void)
{
	return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

bool full_screen_require(const char *what, const char *advice, struct error *error)
{
	if (full_screen_possible())
		return true;
	error_set(error, ERROR_UNSUPPORTED, "%s needs a terminal", what);
	return error_advise(error, "%s", advice);
}

void full_screen_reopen_input(void)
{
	int terminal = isatty(STDIN_FILENO) ? -1 : open("/dev/tty", O_RDWR | O_CLOEXEC);
	if (terminal < 0)
		return;
	dup2(terminal, STDIN_FILENO);
	close(terminal);
}

static void print_summary(struct span summary)
{
	for (struct span line; plain_text_next_line(&summary, &line);) {
		char *text = xstrndup(line.data, line.length);
		output_text(stderr, EMPHASIS_NONE, text);
		fputc('\n', stderr);
		free(text);
	}
}

bool full_screen_run(struct invocation *invocation, struct tui_options options, struct error *error)
{
	invocation->config_reported = true;
	options.client = invocation->client;
	options.endpoints = invocation->endpoints;
	options.config_path = arguments_value(invocation->arguments, "config");
	options.bare = options.play || arguments_has(invocation->arguments, "no-sidebar");
	options.read_only = options.play || arguments_has(invocation->arguments, "read-only");
	options.takes_commands = !options.read_only;

	/* The TUI asks for the passphrase in its own way. */
	keyring_on_need(endpoints_keyring(invocation->endpoints), NULL, NULL);

	struct buffer summary = {0};
	bool succeeded = tui_run(&options, &summary, error);
	print_summary(buffer_span(&summary));
	buffer_finish(&summary);
	return succeeded;
}
