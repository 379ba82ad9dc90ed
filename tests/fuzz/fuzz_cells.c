/* A context's reply, read as that to a cell and as its history. */
#include <stdlib.h>

#include "client/code/code.h"
#include "client/code/notebook.h"
#include "harness.h"
#include "proto/json.h"
#include "screen/rig.h"

static void on_notebook(void *context, const struct error *error, const json_t *notebook)
{
	check_outcome(NULL, error);
	char *text = json_dumps(notebook, 0);
	CHECK(error || text);
	free(text);
}

static void on_cell(void *context, const struct error *error, const struct cell_outcome *outcome)
{
	check_outcome(NULL, error);
	for (size_t i = 0; i < json_array_size(outcome->results); i++) {
		const json_t *rows = json_object_get(json_array_get(outcome->results, i), "table");
		for (size_t row = 0; row < json_array_size(rows); row++)
			CHECK(json_array_size(json_array_get(rows, row)) ==
			      json_array_size(json_array_get(rows, 0)));
	}
	CHECK(!outcome->raised || json_is_string(json_object_get(outcome->raised, "name")));
}

/* The newest job is the process that relays the reply. */
static void reply(struct rig *rig, const char *text)
{
	wait_ms(rig, 1);
	struct fake_job *relay = CONTAINER_OF(rig->local->jobs.previous, struct fake_job, link);
	CHECK(relay->job.kind == JOB_PROCESS);
	fake_print(relay, text);
	wait_ms(rig, 1);
}

void fuzz_cells(struct span input)
{
	struct rig *rig;
	rig_create((void **)&rig);
	struct scope *scope = scope_create(loop_scope(rig->loop));
	struct code_context context = {ref_of(fake_add_job(rig->local, "web", JOB_SESSION, "a")),
	                               "a", "python"};
	char *text = take_text(&input);
	client_read_notebook(rig->client, scope, &context, on_notebook, NULL);
	reply(rig, text);
	struct cell_request request = {context.session.sandbox, .code = span_of("1")};
	client_run_cell(rig->client, scope, &request, on_cell, NULL);
	reply(rig, text);
	free(text);
	scope_destroy(scope);
	rig_destroy((void **)&rig);
}
