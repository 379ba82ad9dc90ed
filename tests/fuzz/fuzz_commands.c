/*
 * What `dunemux do` sends to a TUI. Each part is one message: as it is if it starts with a brace,
 * and otherwise the line of commands in one.
 */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/files.h"
#include "command/control.h"
#include "harness.h"
#include "proto/json.h"
#include "remote/service.h"
#include "screen/rig.h"

enum {
	MOST_MESSAGES = 8,
	ANSWER_WAIT_MS = 40,
};

static int call_tui(const struct rig *rig)
{
	char *pattern = xasprintf("%s/dunemux/" CONTROL_SOCKET_PREFIX "*", rig->folder);
	glob_t sockets;
	CHECK(glob(pattern, 0, NULL, &sockets) == 0);
	int fd = service_connect(sockets.gl_pathv[0]);
	globfree(&sockets);
	free(pattern);
	return fd;
}

/* A command that has opened a dialog has not answered yet. */
static void check_answer(int fd)
{
	char text[4096] = "";
	CHECK(recv(fd, text, sizeof(text) - 1, MSG_DONTWAIT) > 0);
	json_t *answer = json_parse(span_of(strchr(text, '\n')));
	const char *output = json_get_string(answer, "output");
	if (output)
		check_lines(span_of(output));
	json_decref(answer);
}

static void send_message(struct rig *rig, const char *text)
{
	struct buffer message = {0};
	if (text[0] == '{')
		buffer_append_text(&message, text);
	else
		json_append_and_release(&message,
		                        json_pack("{so ss}", "line", json_lossy_string(text),
		                                  "folder", rig->folder));
	buffer_append_byte(&message, '\n');
	int fd = call_tui(rig);
	CHECK(write_all(fd, buffer_span(&message)));
	wait_ms(rig, ANSWER_WAIT_MS);
	check_answer(fd);
	close(fd);
	buffer_finish(&message);
}

void fuzz_commands(struct span input)
{
	struct rig *rig;
	rig_create((void **)&rig);
	write_config(rig, "[commands]\ntests = split-below --size 30% -- make\n");
	struct job_ref shell = ref_of(fake_add_job(rig->local, "web", JOB_SESSION, "shell"));
	fake_add_job(rig->prod, "api", JOB_SESSION, "server");
	open_tui(rig, (struct tui_options){.attach = &shell, .takes_commands = true});
	for (int count = 0; count < MOST_MESSAGES && input.length > 0 && !app_is_leaving(rig->app);
	     count++) {
		char *text = take_text(&input);
		send_message(rig, text);
		free(text);
	}
	close_tui(rig);
	rig_destroy((void **)&rig);
}
