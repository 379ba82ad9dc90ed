#include <fcntl.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "fixture.h"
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

static struct actor *actor(struct loop_fixture *fixture, char letter)
{
	struct actor *actor = scope_alloc(loop_scope(fixture->loop), sizeof(*actor));
	*actor = (struct actor){.diary = &fixture->received, .letter = letter};
	return actor;
}

static struct loop_timer *timer_in(struct scope *scope, uint64_t delay_ms, struct actor *actor)
{
	struct loop_timer *timer = loop_timer_create(scope, act, actor);
	loop_timer_start(timer, delay_ms);
	return timer;
}

#define assert_diary(fixture, text) assert_string_equal(buffer_text(&(fixture)->received), text)

TEST(a_scope_releases_newest_first_with_its_children)
{
	struct loop_fixture *fixture = *state;
	scope_on_destroy(fixture->scope, act, actor(fixture, 'a'));
	scope_on_destroy(scope_create(fixture->scope), act, actor(fixture, 'b'));
	scope_on_destroy(fixture->scope, act, actor(fixture, 'c'));
	scope_destroy(fixture->scope);
	assert_diary(fixture, "cba");
}

TEST(a_cleanup_may_destroy_its_scope_its_parent_or_what_went_before_it)
{
	struct loop_fixture *fixture = *state;
	struct scope *child = scope_create(fixture->scope);
	struct actor *actors[] = {actor(fixture, 'a'), actor(fixture, 'b'), actor(fixture, 'c')};
	for (size_t i = 0; i < COUNT_OF(actors); i++)
		scope_on_destroy(child, act, actors[i]);
	actors[0]->destroys = child;
	actors[1]->destroys = fixture->scope;
	actors[2]->destroys = scope_create(child);
	scope_destroy(child);
	assert_diary(fixture, "cba");
}

TEST(a_detached_scope_outlives_its_parent_and_guards_tell_which_is_gone)
{
	struct loop_fixture *fixture = *state;
	struct scope *child = scope_create(fixture->scope);
	struct scope_guard outer, inner, of_child;
	scope_detach(child);
	scope_guard_begin(&outer, fixture->scope);
	scope_guard_begin(&inner, fixture->scope);
	scope_guard_begin(&of_child, child);
	scope_destroy(fixture->scope);
	assert_true(scope_guard_end(&of_child));
	assert_false(scope_guard_end(&inner));
	assert_false(scope_guard_end(&outer));
	scope_destroy(child);
}

TEST(timers_fire_by_deadline_and_then_in_the_order_started)
{
	struct loop_fixture *fixture = *state;
	uint64_t seed = 1, delays[26];
	for (size_t i = 0; i < COUNT_OF(delays); i++) {
		delays[i] = 1 + rng_below(&seed, 8);
		timer_in(fixture->scope, delays[i], actor(fixture, (char)('a' + i)));
	}
	struct buffer expected = {0};
	for (uint64_t now = 1; now <= 8; now++) {
		for (size_t i = 0; i < COUNT_OF(delays); i++)
			if (delays[i] == now)
				buffer_append_byte(&expected, (char)('a' + i));
		loop_advance(fixture->loop, 1);
		assert_diary(fixture, buffer_text(&expected));
	}
	buffer_finish(&expected);
}

TEST(a_timer_that_is_due_can_still_be_stopped_or_cancelled)
{
	struct loop_fixture *fixture = *state;
	struct actor *first = actor(fixture, 'a');
	timer_in(fixture->scope, 5, first);
	first->stops = timer_in(fixture->scope, 5, actor(fixture, 'b'));
	first->destroys = scope_create(fixture->scope);
	timer_in(first->destroys, 5, actor(fixture, 'c'));
	timer_in(fixture->scope, UINT64_MAX, actor(fixture, 'd'));
	loop_advance(fixture->loop, 1000);
	assert_diary(fixture, "a");
}

TEST(deferred_calls_wait_for_the_loop_and_hooks_follow_them)
{
	struct loop_fixture *fixture = *state;
	struct actor *hook = actor(fixture, 'h');
	loop_defer(fixture->scope, act, actor(fixture, 'a'));
	loop_defer(fixture->scope, act, actor(fixture, 'b'));
	hook->destroys = scope_create(fixture->scope);
	assert_diary(fixture, "");
	loop_run_once(fixture->loop);
	loop_hook_create(hook->destroys, act, hook);
	loop_hook_create(hook->destroys, act, actor(fixture, 'x'));
	loop_settle(fixture->loop);
	assert_diary(fixture, "abh");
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
	struct loop_fixture *fixture = *state;
	int ends[2];
	assert_int_equal(pipe(ends), 0);
	struct actor *watcher = actor(fixture, 'w');
	watcher->destroys = fixture->scope;
	loop_watch_set(loop_watch_create(fixture->scope, ends[0], note_events, watcher),
	               LOOP_READABLE);
	loop_settle(fixture->loop);
	assert_diary(fixture, "");
	assert_false(fcntl(ends[0], F_GETFL) & O_NONBLOCK);
	close(ends[1]);
	loop_settle(fixture->loop);
	assert_diary(fixture, "w");
	close(ends[0]);
}

static void note_signal(void *context, int number)
{
	assert_int_equal(number, SIGUSR1);
	act(context);
}

TEST(a_signal_arrives_on_the_loop)
{
	struct loop_fixture *fixture = *state;
	loop_signal_create(fixture->scope, SIGUSR1, note_signal, actor(fixture, 's'));
	raise(SIGUSR1);
	assert_diary(fixture, "");
	AWAIT(fixture->loop, fixture->received.length == 1);
}

struct test_job {
	atomic_bool started;
	bool waits_for_cancel, done, released;
};

static void run_job(void *data, const struct work *work)
{
	struct test_job *job = data;
	job->started = true;
	while (job->waits_for_cancel && !work_cancelled(work))
		sched_yield();
}

static void finish_job(void *context, void *data)
{
	struct test_job *job = data;
	job->done = !job->released;
}

static void release_job(void *job)
{
	((struct test_job *)job)->released = true;
}

static const struct work_type job_type = {run_job, finish_job, release_job};

TEST(work_is_reported_and_then_released)
{
	struct loop_fixture *fixture = *state;
	struct test_job job = {0};
	work_start(fixture->scope, &job_type, &job, NULL);
	loop_settle(fixture->loop);
	assert_true(job.started && job.done && job.released);
}

TEST(cancelled_work_is_told_and_released_but_not_reported)
{
	struct loop_fixture *fixture = *state;
	struct test_job job = {.waits_for_cancel = true};
	work_start(fixture->scope, &job_type, &job, NULL);
	while (!job.started)
		sched_yield();
	scope_destroy(fixture->scope);
	loop_settle(fixture->loop);
	assert_true(job.released && !job.done);
}

TEST(jobs_that_hang_hold_up_no_other)
{
	struct loop_fixture *fixture = *state;
	struct scope *hung = scope_create(fixture->scope);
	struct test_job long_jobs[16] = {0}, quick = {0};
	for (size_t i = 0; i < COUNT_OF(long_jobs); i++) {
		long_jobs[i].waits_for_cancel = true;
		work_start(hung, &job_type, &long_jobs[i], NULL);
	}
	work_start(fixture->scope, &job_type, &quick, NULL);
	while (!quick.done)
		loop_run_once(fixture->loop);
	scope_destroy(hung);
	loop_settle(fixture->loop);
}

TEST(jobs_past_the_limit_wait_their_turn_and_are_skipped_if_cancelled)
{
	struct loop_fixture *fixture = *state;
	struct scope *dropped = scope_create(fixture->scope);
	static struct test_job jobs[WORK_THREAD_LIMIT + 10], unwanted;
	for (size_t i = 0; i < COUNT_OF(jobs); i++)
		work_start(fixture->scope, &job_type, &jobs[i], NULL);
	work_start(dropped, &job_type, &unwanted, NULL);
	scope_destroy(dropped);
	assert_false(jobs[WORK_THREAD_LIMIT].started);
	loop_settle(fixture->loop);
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
	struct loop_fixture *fixture = *state;
	static const struct work_type type = {wait_for_post, .interrupt = post};
	static sem_t semaphore;
	sem_init(&semaphore, 0, 0);
	work_start(fixture->scope, &type, &semaphore, NULL);
	/* This does not wait for it. The teardown does, and would hang without the interrupt. */
	loop_settle(fixture->loop);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_LOOP(a_scope_releases_newest_first_with_its_children),
		ON_LOOP(a_cleanup_may_destroy_its_scope_its_parent_or_what_went_before_it),
		ON_LOOP(a_detached_scope_outlives_its_parent_and_guards_tell_which_is_gone),
		ON_LOOP(timers_fire_by_deadline_and_then_in_the_order_started),
		ON_LOOP(a_timer_that_is_due_can_still_be_stopped_or_cancelled),
		ON_LOOP(deferred_calls_wait_for_the_loop_and_hooks_follow_them),
		ON_LOOP(a_real_timer_wakes_the_loop_and_never_early),
		ON_LOOP(a_watch_reports_a_hang_up_and_leaves_the_descriptor_blocking),
		ON_LOOP(a_signal_arrives_on_the_loop),
		ON_LOOP(jobs_that_hang_hold_up_no_other),
		ON_LOOP(jobs_past_the_limit_wait_their_turn_and_are_skipped_if_cancelled),
		ON_LOOP(a_lasting_job_is_interrupted_when_its_scope_goes),
		ON_LOOP(work_is_reported_and_then_released),
		ON_LOOP(cancelled_work_is_told_and_released_but_not_reported),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
