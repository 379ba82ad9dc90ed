/* Giving a command its operands, and asking for those that are missing. */
#include "base/paths.h"
#include "tui/core/run_private.h"

struct modal *run_open_waiting(struct command_run *run, const char *title, const char *message)
{
	struct menu_item item = {.label = "Cancel"};
	return run_open(run, menu_create(&(struct menu_spec){title, message, &item, 1}), NULL);
}

const char *run_operand(struct command_run *run)
{
	struct run_state *state = state_of(run);
	return state->taken < state->operands.count ? state->operands.items[state->taken++] : NULL;
}

const char *run_folder(const struct command_run *run)
{
	return run->origin ? run->origin->folder : NULL;
}

const char *run_local_path(struct command_run *run, const char *operand)
{
	bool was_given = state_of(run)->taken <= run->arguments.operand_count;
	char *expanded = path_expand_home(operand);
	char *path = path_join(was_given && run_folder(run) ? run_folder(run) : "", expanded);
	free(expanded);
	scope_on_destroy(state_of(run)->outer, free, path);
	return path;
}

static bool on_typed(struct modal *modal)
{
	struct run_state *state = state_of(modal->run);
	strv_push(&state->operands, prompt_text(modal->dialog));
	state->prompt = modal;
	run_call_command(state);
	bool accepted = state->prompt;
	state->prompt = NULL;
	if (!accepted)
		xstrset(&state->operands.items[--state->operands.count], NULL);
	return accepted;
}

const char *run_ask(struct command_run *run, const struct prompt_spec *prompt)
{
	const char *operand = run_operand(run);
	if (operand)
		return operand;
	struct prompt_spec spec = *prompt;
	if (state_of(run)->refused)
		spec.initial = state_of(run)->refused;
	state_of(run)->refused = NULL;
	run_open(run, prompt_create(&spec), on_typed);
	return NULL;
}

int run_ask_index(struct command_run *run, const struct prompt_spec *prompt, const char *noun,
                  size_t count)
{
	const char *typed = run_ask(run, prompt);
	uint64_t number = 0;
	if (typed && parse_number(span_trim(span_of(typed)), count, &number) && number > 0)
		return (int)number - 1;
	if (typed)
		run_refuse(run, "There is no %s %s", noun, typed);
	return -1;
}

void run_ask_again(struct modal *next, const struct error *error)
{
	struct run_state *state = state_of(next->run);
	if (state->operands.count > state->run.arguments.operand_count) {
		char **last = &state->operands.items[--state->operands.count];
		state->refused = scope_strdup(state->outer, *last);
		xstrset(last, NULL);
		run_call_command(state);
		state->prompt = modal_top(next->app);
	}
	run_fail(next->run, error);
	modal_close(next);
}

static bool on_chosen(struct modal *modal)
{
	strv_push(&state_of(modal->run)->operands, menu_word(modal->dialog));
	run_call_command(state_of(modal->run));
	return true;
}

int run_choose(struct command_run *run, const struct menu_spec *menu)
{
	const char *operand = run_operand(run);
	if (!operand) {
		run_open(run, menu_create(menu), on_chosen);
		return -1;
	}
	struct buffer words = {0};
	for (size_t i = 0; i < menu->count; i++) {
		const struct menu_item *item = &menu->items[i];
		const char *word = item->word ? item->word : item->label;
		if (item->disabled)
			continue;
		if (text_equals(word, operand)) {
			buffer_finish(&words);
			return (int)i;
		}
		buffer_printf(&words, "%s%s", words.length > 0 ? ", " : "", word);
	}
	run_refuse(run, "\"%s\" is none of: %s", operand, buffer_text(&words));
	buffer_finish(&words);
	return -1;
}

void run_choose_key(struct command_run *run, const char *title, const struct command_table *table)
{
	struct menu_item *items = scope_alloc(run->scope, table->count * sizeof(*items));
	for (size_t i = 0; i < table->count; i++) {
		struct chord key = keymap_first_key(app_keymap(run->app), &table->commands[i]);
		items[i] = (struct menu_item){table->commands[i].summary,
		                              run_format(run, "%s", key.text)};
	}
	int choice = run_choose(
		run, &(struct menu_spec){title, NULL, items, table->count, .picker = true});
	if (choice >= 0)
		run_in_view(run->view, &table->commands[choice]);
}

static bool on_confirmed(struct modal *modal)
{
	modal->run->confirmed = true;
	run_call_command(state_of(modal->run));
	return true;
}

bool run_confirm(struct command_run *run, const struct confirm_spec *question)
{
	if (!run->confirmed)
		run_open(run, confirm_create(question), on_confirmed);
	return run->confirmed;
}
