#include <stdlib.h>
#include <sys/stat.h>

#include "cli/full_screen.h"
#include "cli/lookup.h"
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
	if (!full_screen_require("play", "run it in one, with its output not redirected", error))
		return false;
	if (playback.recording->title)
		playback.name = playback.recording->title;
	if (playback.idle_limit_ms == 0)
		playback.idle_limit_ms = playback.recording->idle_limit_ms;
	return full_screen_run(invocation, (struct tui_options){.play = &playback}, error);
}

/* An existing file wins. */
static bool load(struct invocation *invocation, const char *operand, struct recording *recording,
                 struct error *error)
{
	struct target target;
	struct stat status;
	if (text_equals(operand, "-") ||
	    (stat(operand, &status) == 0 && !S_ISDIR(status.st_mode)) ||
	    !target_parse(operand, TARGET_WITH_NAME, &target, error))
		return recording_load(recording, operand, error);
	if (!invocation_check_endpoint(invocation, error))
		return false;
	struct found_job job = {0};
	if (lookup_job(invocation, operand, &job, error))
		return lookup_past(invocation, &job.ref, recording, error);
	return error->kind == ERROR_NOT_FOUND &&
	       error_wrap(error, "%s is no file that can be played", operand);
}

static bool run(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	struct recording recording = {0};
	struct playback playback = {&recording, arguments->operands[0], .speed = 1};
	if (!read_speed(arguments, &playback.speed, error) ||
	    !arguments_duration(arguments, "idle-limit", &playback.idle_limit_ms, error))
		return false;
	bool played = load(invocation, arguments->operands[0], &recording, error) &&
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
	.operands = "FILE|TARGET",
	.summary = "Play an asciicast, or all that a session has shown",
	.details = "It reads versions 1, 2 and 3. Space pauses, Left and Right step, / searches,\n"
		   "? lists the other keys, and q quits.\n"
		   "\n"
		   "  dunemux play run.cast --speed 4 --idle-limit 1\n"
		   "  dunemux play web/agent\n",
	.flags = flags,
	.min_operands = 1,
	.max_operands = 1,
	.no_endpoint = true,
	.run = run,
};
