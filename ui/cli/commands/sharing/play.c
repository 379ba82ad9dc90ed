#include <stdlib.h>

#include "cli/full_screen.h"
#include "client/rewind/recording.h"

static bool read_speed(const struct arguments *arguments, double *speed, struct error *error)
{
	const char *text = arguments_value(arguments, "speed");
	if (!text)
		return true;
	char *end;
	*speed = strtod(text, &end);
	if (!*end && *speed >= 0.01 && *speed <= 1000)
		return true;
	error_set(error, ERROR_USAGE, "--speed cannot be \"%s\"", text);
	return error_advise(error, "give a number from 0.01 to 1000, such as 2 or 0.5");
}

static bool show(struct invocation *invocation, struct playback playback, struct error *error)
{
	full_screen_reopen_input();
	if (!full_screen_possible()) {
		error_set(error, ERROR_UNSUPPORTED, "play needs a terminal");
		return error_advise(error, "run it in one, with its output not redirected");
	}
	if (playback.recording->title)
		playback.name = playback.recording->title;
	if (playback.idle_limit_ms == 0)
		playback.idle_limit_ms = playback.recording->idle_limit_ms;
	return full_screen_run(invocation, (struct tui_options){.play = &playback}, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	struct recording recording;
	struct playback playback = {&recording, arguments->operands[0], .speed = 1};
	if (!read_speed(arguments, &playback.speed, error) ||
	    !arguments_duration(arguments, "idle-limit", &playback.idle_limit_ms, error))
		return false;
	bool played = recording_load(&recording, arguments->operands[0], error) &&
	              show(invocation, playback, error);
	recording_finish(&recording);
	return played;
}

static const struct flag flags[] = {
	{"speed", 's', "N", "play N times as fast"},
	{"idle-limit", 'i', "T", "cut pauses down to this long"},
	{0},
};

const struct command command_play = {
	.name = "play",
	.operands = "FILE",
	.summary = "Play an asciicast",
	.details = "It reads versions 1, 2 and 3. Space pauses, Left and Right step, / searches,\n"
		   "? lists the other keys, and q quits.\n"
		   "\n"
		   "  dunemux play run.cast --speed 4 --idle-limit 1\n",
	.flags = flags,
	.min_operands = 1,
	.max_operands = 1,
	.no_endpoint = true,
	.run = run,
};
