/* The stored endpoints and the remembered names. A file that is refused is never overwritten. */
#include "harness.h"
#include "store/endpoint_file.h"
#include "store/remembered.h"

#define URL "https://bridge.example"

static void check_outcome(bool changed, const struct error *error, const char *name,
                          struct span file)
{
	if (changed)
		return;
	check_error(error);
	CHECK(state_file_holds(name, file));
}

static void use_endpoints(struct span contents)
{
	struct endpoint_file file = {0};
	struct error error;
	write_state_file("endpoints.json", contents);
	bool readable = endpoint_file_read(&file, &error);
	endpoint_file_finish(&file);
	bool added = endpoint_file_add(&(struct endpoint_record){"new", URL}, &error);
	check_outcome(added, &error, "endpoints.json", contents);
	CHECK(readable || !added);
}

static bool name_job(void *context, json_t *root, struct error *error)
{
	return remembered_set_name(root, URL, "web", "id", "build", error);
}

static void use_remembered(struct span contents)
{
	struct remembered_names names = {0};
	struct strv sandboxes = {0};
	struct error error;
	write_state_file("remembered.json", contents);
	json_t *root = state_file_read(&remembered_file, &error);
	bool readable = root && remembered_sandboxes(root, URL, &sandboxes, &error) &&
	                remembered_names_read(root, URL, "web", &names, &error);
	json_decref(root);
	CHECK(names.ids.count == names.names.count);
	remembered_names_finish(&names);
	strv_finish(&sandboxes);
	bool named = state_file_update(&remembered_file, name_job, NULL, &error);
	check_outcome(named, &error, "remembered.json", contents);
	CHECK(readable || !named);
}

void fuzz(struct span input)
{
	use_endpoints(input);
	use_remembered(input);
}
