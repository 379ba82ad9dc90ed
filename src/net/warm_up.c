#include "net/warm_up.h"

#include "loop/loop.h"
#include "net/transport/dial.h"
#include "net/transport/framer.h"

enum {
	/* A thread that forks and one that maps libraries hold each other up: the fork goes first.
	 */
	HEAD_START_MS = 2
};

static void warm_up(void *scope)
{
	dial_warm_up(scope_loop(scope));
	framer_warm_up(scope_loop(scope));
	scope_destroy(scope);
}

void net_warm_up(struct loop *loop)
{
	struct scope *scope = scope_create(loop_scope(loop));
	loop_timer_start(loop_timer_create(scope, warm_up, scope), HEAD_START_MS);
}
