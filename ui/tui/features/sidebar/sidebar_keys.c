#include "tui/features/sidebar/sidebar_keys.h"

#include "tui/core/run.h"

/* Those with no action are the side panes' own. */
static const struct sidebar_key keys[] = {
	{"Enter", "Open it in the focused pane", {NULL}, {"open", "open"}},
	{"t", "Open it in a new tab", {NULL}, {"tab", "tab"}},
	{"v", "Open it beside the focused pane", {NULL}, {"beside", "beside"}},
	{"n", "Create a sandbox, or start a session", {"new-sandbox", "new-tab"}, {"new", "new"}},
	{"c", "Start a shell in the sandbox", {"new-tab", "new-tab"}, {"shell", NULL}},
	{"r", "Rename the session", {NULL, "rename-session"}, {NULL, "rename"}},
	{"s",
         "Stop the sandbox, or signal the session",
         {"stop-sandbox", "signal"},
         {"stop", "signal"}},
	{"x",
         "Remove the sandbox, or end the session",
         {"remove-sandbox", "end-session"},
         {"remove", "end"}},
	{"R", "Refresh the lists", {"refresh", "refresh"}},
	{"?", "Show the keys", {"help", "help"}},
	{"/", "Filter the list", {NULL}, {"filter", "filter"}},
	{"e", "Add or change an endpoint", {"endpoints", "endpoints"}, {"endpoints", NULL}},
	{"Tab", "Go to the other list", {NULL}, {"sessions", "sandboxes"}},
	{"Esc", "Go back to the pane", {NULL}, {"back", "back"}},
};

const struct sidebar_key *sidebar_key_at(size_t index)
{
	return index < COUNT_OF(keys) ? &keys[index] : NULL;
}

void sidebar_keys_input(struct app *app, enum sidebar_list list, const struct input_event *event)
{
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		struct key key;
		if (keys[i].actions[list] && key_parse(keys[i].key, &key) &&
		    key_equals(key, input_key(event)))
			action_run_soon(app, action_named(keys[i].actions[list]));
	}
}

size_t sidebar_keys_hints(struct app *app, enum sidebar_list list, struct hint *hints,
                          size_t capacity)
{
	size_t count = 0;
	for (size_t i = 0; i < COUNT_OF(keys) && count < capacity; i++) {
		const struct action *action = action_named(keys[i].actions[list]);
		if (keys[i].hints[list] && !(action && action_obstacle(app, action)))
			hints[count++] = (struct hint){keys[i].key, keys[i].hints[list]};
	}
	return count;
}
