#include <fcntl.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "harness.h"
#include "loop/work.h"

/* Writes its letter in a shared diary, and then does whatever else it was told to. */
struct actor {
	struct buffer *diary;
	char letter;
	struct scope *destroys;
	struct loop_timer *stops;
};

static void act(void *context)
{
	struct actor *actor = context;
	buffer_append_byte(actor->diary, actor->letter);
	if (actor->stops)
		loop_timer_stop(actor->stops);
	scope_destroy(actor->destroys);
}

static struct actor *actor(struct harness *harness, char letter)
{
	struct actor *actor = scope_alloc(loop_scope(harness->loop), sizeof(*actor));
	*actor = (struct actor){.diary = &harness->received, .letter = letter};
	return actor;
}

static struct loop_timer *timer_in(struct scope *scope, uint64_t delay_ms, struct actor *actor)
{
	struct loop_timer *timer = loop_timer_create(scope, act, actor);
	loop_timer_start(timer, delay_ms);
	return timer;
}

#define assert_diary(harness, text) assert_string_equal(buffer_text(&(harness)->received), text)

TEST(a_scope_releases_newest_first_with_its_children)
{
	struct harness *harness = *state;
	scope_on_destroy(harness->scope, act, actor(harness, 'a'));
	scope_on_destroy(scope_create(harness->scope), act, actor(harness, 'b'));
	scope_on_destroy(harness->scope, act, actor(harness, 'c'));
	scope_destroy(harness->scope);
	assert_diary(harness, "cba");
}

TEST(a_cleanup_may_destroy_its_scope_its_parent_or_what_went_before_it)
{
	struct harness *harness = *state;
	struct scope *child = scope_create(harness->scope);
	struct actor *actors[] = {actor(harness, 'a'), actor(harness, 'b'), actor(harness, 'c')};
	for (size_t i = 0; i < COUNT_OF(actors); i++)
		scope_on_destroy(child, act, actors[i]);
	actors[0]->destroys = child;
	actors[1]->destroys = harness->scope;
	actors[2]->destroys = scope_create(child);
	scope_destroy(child);
	assert_diary(harness, "cba");
}

TEST(a_detached_scope_outlives_its_parent_and_guards_tell_which_is_gone)
{
	struct harness *harness = *state;
	struct scope *child = scope_create(harness->scope);
	struct scope_guard outer, inner, of_child;
	scope_detach(child);
	scope_guard_begin(&outer, harness->scope);
	scope_guard_begin(&inner, harness->scope);
	scope_guard_begin(&of_child, child);
	scope_destroy(harness->scope);
	assert_true(scope_guard_end(&of_child));
	assert_false(scope_guard_end(&inner));
	assert_false(scope_guard_end(&outer));
	scope_destroy(child);
}

TEST(timers_fire_by_deadline_and_then_in_the_order_started)
{
	struct harness *harness = *state;
	uint64_t seed = 1, delays[26];
	for (size_t i = 0; i < COUNT_OF(delays); i++) {
		delays[i] = 1 + rng_below(&seed, 8);
		timer_in(harness->scope, delays[i], actor(harness, (char)('a' + i)));
	}
	struct buffer expected = {0};
	for (uint64_t now = 1; now <= 8; now++) {
		for (size_t i = 0; i < COUNT_OF(delays); i++)
			if (delays[i] == now)
				buffer_append_byte(&expected, (char)('a' + i));
		loop_advance(harness->loop, 1);
		assert_diary(harness, buffer_text(&expected));
	}
	buffer_finish(&expected);
}

TEST(a_timer_that_is_due_can_still_be_stopped_or_cancelled)
{
	struct harness *harness = *state;
	struct actor *first = actor(harness, 'a');
	timer_in(harness->scope, 5, first);
	first->stops = timer_in(harness->scope, 5, actor(harness, 'b'));
	first->destroys = scope_create(harness->scope);
	timer_in(first->destroys, 5, actor(harness, 'c'));
	timer_in(harness->scope, UINT64_MAX, actor(harness, 'd'));
	loop_advance(harness->loop, 1000);
	assert_diary(harness, "a");
}

TEST(deferred_calls_wait_for_the_loop_and_hooks_follow_them)
{
	struct harness *harness = *state;
	struct actor *hook = actor(harness, 'h');
	loop_defer(harness->scope, act, actor(harness, 'a'));
	loop_defer(harness->scope, act, actor(harness, 'b'));
	hook->destroys = scope_create(harness->scope);
	assert_diary(harness, "");
	loop_run_once(harness->loop);
	loop_hook_create(hook->destroys, act, hook);
	loop_hook_create(hook->destroys, act, actor(harness, 'x'));
	loop_settle(harness->loop);
	assert_diary(harness, "abh");
}

static void stop_loop(void *loop)
{
	loop_stop(loop);
}

TEST(a_real_timer_wakes_the_loop_and_never_early)
{
	struct loop *loop = loop_create();
	uint64_t started = loop_now(loop);
	loop_timer_start(loop_timer_create(loop_scope(loop), stop_loop, loop), 20);
	loop_run(loop);
	assert_true(loop_now(loop) - started >= 20);
	loop_destroy(loop);
}

static void note_events(void *context, unsigned events)
{
	act(context);
}

TEST(a_watch_reports_a_hang_up_and_leaves_the_descriptor_blocking)
{
	struct harness *harness = *state;
	int ends[2];
	assert_int_equal(pipe(ends), 0);
	struct actor *watcher = actor(harness, 'w');
	watcher->destroys = harness->scope;
	loop_watch_set(loop_watch_create(harness->scope, ends[0], note_events, watcher),
	               LOOP_READABLE);
	loop_settle(harness->loop);
	assert_diary(harness, "");
	assert_false(fcntl(ends[0], F_GETFL) & O_NONBLOCK);
	close(ends[1]);
	loop_settle(harness->loop);
	assert_diary(harness, "w");
	close(ends[0]);
}

static void note_signal(void *context, int number)
{
	assert_int_equal(number, SIGUSR1);
	act(context);
}

TEST(a_signal_arrives_on_the_loop)
{
	struct harness *harness = *state;
	loop_signal_create(harness->scope, SIGUSR1, note_signal, actor(harness, 's'));
	raise(SIGUSR1);
	assert_diary(harness, "");
	AWAIT(harness->loop, harness->received.length == 1);
}

struct errand {
	atomic_bool started;
	bool waits_for_cancel, done, released;
};

static void run_errand(void *job, const struct work *work)
{
	struct errand *errand = job;
	errand->started = true;
	while (errand->waits_for_cancel && !work_cancelled(work))
		sched_yield();
}

static void finish_errand(void *context, void *job)
{
	struct errand *errand = job;
	errand->done = !errand->released;
}

static void release_errand(void *job)
{
	((struct errand *)job)->released = true;
}

static const struct work_type errand_type = {run_errand, finish_errand, release_errand};

TEST(work_is_reported_and_then_released)
{
	struct harness *harness = *state;
	struct errand errand = {0};
	work_start(harness->scope, &errand_type, &errand, NULL);
	loop_settle(harness->loop);
	assert_true(errand.started && errand.done && errand.released);
}

TEST(cancelled_work_is_told_and_released_but_not_reported)
{
	struct harness *harness = *state;
	struct errand errand = {.waits_for_cancel = true};
	work_start(harness->scope, &errand_type, &errand, NULL);
	while (!errand.started)
		sched_yield();
	scope_destroy(harness->scope);
	loop_settle(harness->loop);
	assert_true(errand.released && !errand.done);
}

TEST(jobs_that_hang_hold_up_no_other)
{
	struct harness *harness = *state;
	struct scope *hung = scope_create(harness->scope);
	struct errand long_jobs[16] = {0}, quick = {0};
	for (size_t i = 0; i < COUNT_OF(long_jobs); i++) {
		long_jobs[i].waits_for_cancel = true;
		work_start(hung, &errand_type, &long_jobs[i], NULL);
	}
	work_start(harness->scope, &errand_type, &quick, NULL);
	while (!quick.done)
		loop_run_once(harness->loop);
	scope_destroy(hung);
	loop_settle(harness->loop);
}

TEST(jobs_past_the_limit_wait_their_turn_and_are_skipped_if_cancelled)
{
	struct harness *harness = *state;
	struct scope *dropped = scope_create(harness->scope);
	static struct errand jobs[WORK_THREAD_LIMIT + 10], unwanted;
	for (size_t i = 0; i < COUNT_OF(jobs); i++)
		work_start(harness->scope, &errand_type, &jobs[i], NULL);
	work_start(dropped, &errand_type, &unwanted, NULL);
	scope_destroy(dropped);
	assert_false(jobs[WORK_THREAD_LIMIT].started);
	loop_settle(harness->loop);
	for (size_t i = 0; i < COUNT_OF(jobs); i++)
		assert_true(jobs[i].done);
	assert_true(unwanted.released && !unwanted.started);
}

static void wait_for_post(void *job, const struct work *work)
{
	sem_wait(job);
}

static void post(void *job)
{
	sem_post(job);
}

TEST(a_lasting_job_is_interrupted_when_its_scope_goes)
{
	struct harness *harness = *state;
	static const struct work_type type = {wait_for_post, .interrupt = post};
	static sem_t semaphore;
	sem_init(&semaphore, 0, 0);
	work_start(harness->scope, &type, &semaphore, NULL);
	/* This does not wait for it. The teardown does, and would hang without the interrupt. */
	loop_settle(harness->loop);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_TCP(a_scope_releases_newest_first_with_its_children),
		ON_TCP(a_cleanup_may_destroy_its_scope_its_parent_or_what_went_before_it),
		ON_TCP(a_detached_scope_outlives_its_parent_and_guards_tell_which_is_gone),
		ON_TCP(timers_fire_by_deadline_and_then_in_the_order_started),
		ON_TCP(a_timer_that_is_due_can_still_be_stopped_or_cancelled),
		ON_TCP(deferred_calls_wait_for_the_loop_and_hooks_follow_them),
		ON_TCP(a_real_timer_wakes_the_loop_and_never_early),
		ON_TCP(a_watch_reports_a_hang_up_and_leaves_the_descriptor_blocking),
		ON_TCP(a_signal_arrives_on_the_loop),
		ON_TCP(jobs_that_hang_hold_up_no_other),
		ON_TCP(jobs_past_the_limit_wait_their_turn_and_are_skipped_if_cancelled),
		ON_TCP(a_lasting_job_is_interrupted_when_its_scope_goes),
		ON_TCP(work_is_reported_and_then_released),
		ON_TCP(cancelled_work_is_told_and_released_but_not_reported),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
