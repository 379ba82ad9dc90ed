#include <stdlib.h>
#include <sys/param.h>

#include "backend/drivers/local/driver.h"
#include "local/local.h"

static int compare_times(const void *left, const void *right)
{
	const struct traffic *first = left, *second = right;
	return (first->last_ms > second->last_ms) - (first->last_ms < second->last_ms);
}

void local_return_traffic(struct call *call, const json_t *report)
{
	size_t given = MIN(json_array_size(report), TRAFFIC_LIMIT), count = 0;
	struct traffic *items = scope_alloc(call->scope, given * sizeof(*items));
	for (size_t i = 0; i < given; i++)
		count += traffic_from_json(json_array_get(report, i), &items[count]);
	qsort(items, count, sizeof(*items), compare_times);
	call_return_traffic(call, items, count);
}

static void on_traffic(void *context, const struct error *error, const struct local_sandbox *local)
{
	if (error)
		call_end(context, error);
	else
		local_return_traffic(context, local->report);
}

static void list_traffic(struct call *call)
{
	local_list_traffic(call->scope, call->sandbox, on_traffic, call);
}

const struct network_operations local_network_operations = {list_traffic};
