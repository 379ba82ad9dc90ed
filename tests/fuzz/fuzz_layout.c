/* The saved layout, which the TUI opens, draws, changes and saves. It wakes no sandbox. */
#include "harness.h"
#include "proto/json.h"
#include "screen/rig.h"

void fuzz_layout(struct span input)
{
	/* Opening the TUI is slow, and the state target has what is not JSON. */
	json_t *value = json_parse(input);
	bool is_json = value != NULL;
	json_decref(value);
	if (!is_json)
		return;
	void *state;
	rig_create(&state);
	struct rig *rig = state;
	write_state_file("layout.json", input);
	fake_add_job(rig->local, "default", JOB_SESSION, "shell");
	fake_add_sandbox(rig->prod, "web", SANDBOX_STOPPED);
	open_tui(rig, (struct tui_options){0});
	CHECK(rig->prod->starts == 0);
	press(rig, "C-] o C-] n C-] Space C-] z C-] p");
	resize(rig, 30, 8);
	close_tui(rig);
	rig_destroy(&state);
}
