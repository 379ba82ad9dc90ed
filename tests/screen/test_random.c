/*
 * Random keys while sessions print, end and lose their links. The sanitizers judge the way there;
 * the assertion, that the TUI still works afterwards. DUNEMUX_SEEDS asks for more runs than the
 * few.
 */
#include <stdlib.h>
#include <unistd.h>

#include "rig.h"

enum {
	STEPS = 600,
	USUAL_SEEDS = 4,
	MOST_JOBS = 12,
};

/* None leads to the palette, the help or the file browser, from where Enter could do anything. */
static const char *const keys[] = {
	"C-] %",     "C-] \"",
	"C-] x",     "C-] z",
	"C-] o",     "C-] c",
	"C-] n",     "C-] !",
	"C-] s",     "C-] k",
	"C-] [",     "C-] &",
	"C-] X y",   "C-] $",
	"C-] Enter", "C-] ]",
	"C-] /",     "C-] w",
	"C-] w",     "C-] T",
	"C-] a",     "C-] D",
	"C-] K",     "C-] B t y",
	"C-] r",     "C-] S e Enter",
	"C-] M",     "C-] U",
	"C-] t",     "C-] R",
	"C-] y",     "C-] N",
	"Escape",    "Escape",
	"Enter",     "Enter",
	"Down",      "Left",
	"Tab",       "Space",
	"PageUp",    "/",
	"T",         "a",
	"n",         "s",
	"t",         "v",
	"x",         "y",
	"[",
};

static const char *const outputs[] = {
	"one line\r\nand https://example.org/e\r\n",
	"\x1b]133;A\a$ ",
	"\a",
	"Proceed? ",
	"\x1b[?1049h世界",
	"\x1b[?1049l",
	"\x1b[?2026hhalf",
	"\x1b[?2026l",
	"\x1b[?1002h",
	"\x1b[2J\x1b[3J",
	"\x1b]52;c;aGk=\a",
};

static struct fake_job *any_job(struct fake_backend *fake, uint64_t *seed)
{
	size_t passed = rng_below(seed, list_count(&fake->jobs) + 1);
	LIST_FOR_EACH (struct fake_job, job, &fake->jobs, link) {
		if (passed-- == 0)
			return job->job.exited ? NULL : job;
	}
	return NULL;
}

static void disturb(struct rig *rig, uint64_t *seed)
{
	struct fake_backend *fake = rng_below(seed, 2) ? rig->local : rig->prod;
	const char *sandbox = rng_below(seed, 2) ? "web" : "api";
	struct fake_job *job = any_job(fake, seed);
	size_t kind = rng_below(seed, 24);
	fake->failure.kind = ERROR_NONE;
	if (kind == 0)
		fake_cut(fake);
	else if (kind == 1 && fake_find_sandbox(fake, sandbox))
		fake_stop_sandbox(fake, sandbox);
	else if (kind == 2)
		error_set(&fake->failure, rng_below(seed, 2) ? ERROR_DENIED : ERROR_NETWORK, "no");
	else if (kind < 7 && list_count(&fake->jobs) < MOST_JOBS)
		fake_add_job(fake, sandbox, kind == 3 ? JOB_PROCESS : JOB_SESSION, "other");
	else if (job && kind == 7)
		fake_exit(job, (int)rng_below(seed, 2));
	else if (job && kind == 8)
		fake_remove_job(job);
	else if (job)
		fake_print(job, outputs[rng_below(seed, COUNT_OF(outputs))]);
	wait_ms(rig, rng_below(seed, 8) == 0 ? 3000 : 20);
}

static void take_step(struct rig *rig, uint64_t *seed)
{
	struct area main = app_screen(rig->app)->regions.main;
	size_t kind = rng_below(seed, 20);
	int col = (int)rng_below(seed, (size_t)main.cols);
	int row = (int)rng_below(seed, (size_t)main.rows);
	if (kind == 0)
		resize(rig, 1 + (int)rng_below(seed, 120), 1 + (int)rng_below(seed, 40));
	else if (kind == 1)
		drag(rig, col, row, col / 2, row / 2);
	else if (kind == 2)
		mouse(rig, MOUSE_PRESSED, MOUSE_WHEEL_UP, col, row);
	else if (kind < 9)
		disturb(rig, seed);
	else
		press(rig, keys[rng_below(seed, COUNT_OF(keys))]);
}

static void run_with(struct rig *rig, uint64_t seed)
{
	assert_int_equal(chdir(rig->folder), 0); /* rewind may save a recording */
	open_session(rig, "a");
	for (int step = 0; step < STEPS; step++) {
		take_step(rig, &seed);
		if (app_is_leaving(rig->app)) {
			kill_tui(rig);
			open_tui(rig, (struct tui_options){0});
		}
	}
	kill_tui(rig);
	rig->local->failure.kind = ERROR_NONE;
	struct fake_job *job = open_session(rig, "last");
	type(rig, "ok");
	assert_received(job, "ok");
	assert_int_equal(chdir("/"), 0);
}

TEST(random_keys_amid_random_faults_leave_it_working)
{
	const char *asked = getenv("DUNEMUX_SEEDS");
	uint64_t seeds = asked ? strtoull(asked, NULL, 10) : USUAL_SEEDS;
	for (uint64_t seed = 1; seed <= seeds; seed++) {
		void *rig;
		print_message("seed %d\n", (int)seed);
		rig_create(&rig);
		run_with(rig, seed);
		rig_destroy(&rig);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_keys_amid_random_faults_leave_it_working),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
