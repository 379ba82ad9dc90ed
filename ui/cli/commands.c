#include "cli/commands.h"

extern const struct command command_apply;
extern const struct command command_attach;
extern const struct command command_backup;
extern const struct command command_capture;
extern const struct command command_checkpoint_ls;
extern const struct command command_checkpoint_restore;
extern const struct command command_checkpoint_save;
extern const struct command command_completion;
extern const struct command command_context_export;
extern const struct command command_context_ls;
extern const struct command command_context_rm;
extern const struct command command_cp;
extern const struct command command_diff;
extern const struct command command_do;
extern const struct command command_doctor;
extern const struct command command_endpoint_add;
extern const struct command command_endpoint_key;
extern const struct command command_endpoint_ls;
extern const struct command command_endpoint_rm;
extern const struct command command_endpoint_use;
extern const struct command command_events;
extern const struct command command_exec;
extern const struct command command_expose;
extern const struct command command_forward;
extern const struct command command_info;
extern const struct command command_kill;
extern const struct command command_logs;
extern const struct command command_ls;
extern const struct command command_manual;
extern const struct command command_mcp;
extern const struct command command_net;
extern const struct command command_monitor;
extern const struct command command_mount;
extern const struct command command_new;
extern const struct command command_open;
extern const struct command command_play;
extern const struct command command_ps;
extern const struct command command_record;
extern const struct command command_rename;
extern const struct command command_restore;
extern const struct command command_rm;
extern const struct command command_run_code;
extern const struct command command_secret_ls;
extern const struct command command_secret_rm;
extern const struct command command_secret_set;
extern const struct command command_search;
extern const struct command command_send;
extern const struct command command_set;
extern const struct command command_setup;
extern const struct command command_share;
extern const struct command command_signal;
extern const struct command command_snapshot_ls;
extern const struct command command_snapshot_rm;
extern const struct command command_snapshot_save;
extern const struct command command_stop;
extern const struct command command_sync;
extern const struct command command_token_create;
extern const struct command command_token_ls;
extern const struct command command_token_rm;
extern const struct command command_unexpose;
extern const struct command command_unmount;
extern const struct command command_wait;
extern const struct command command_watch;
extern const struct command command_worker_init;

/* clang-format off */
const struct command *const commands[] = {
	&command_new,
	&command_open,
	&command_attach,
	&command_watch,
	&command_ls,
	&command_info,
	&command_set,
	&command_signal,
	&command_kill,
	&command_rename,
	&command_stop,
	&command_rm,
	&command_exec,
	&command_logs,
	&command_ps,
	&command_send,
	&command_do,
	&command_capture,
	&command_search,
	&command_wait,
	&command_events,
	&command_monitor,
	&command_run_code,
	&command_context_ls,
	&command_context_export,
	&command_context_rm,
	&command_mcp,
	&command_diff,
	&command_apply,
	&command_sync,
	&command_checkpoint_save,
	&command_checkpoint_ls,
	&command_checkpoint_restore,
	&command_cp,
	&command_backup,
	&command_restore,
	&command_snapshot_save,
	&command_snapshot_ls,
	&command_snapshot_rm,
	&command_mount,
	&command_unmount,
	&command_forward,
	&command_expose,
	&command_unexpose,
	&command_net,
	&command_share,
	&command_record,
	&command_play,
	&command_token_create,
	&command_token_ls,
	&command_token_rm,
	&command_endpoint_add,
	&command_endpoint_ls,
	&command_endpoint_use,
	&command_endpoint_key,
	&command_endpoint_rm,
	&command_secret_set,
	&command_secret_ls,
	&command_secret_rm,
	&command_worker_init,
	&command_setup,
	&command_doctor,
	&command_manual,
	&command_completion,
	NULL,
};
/* clang-format on */

const char *commands_heading(const struct command *command)
{
	static const struct {
		const struct command *first;
		const char *text;
	} headings[] = {
		{&command_new, "Sessions and sandboxes:"},
		{&command_exec, "Processes and scripts:"},
		{&command_run_code, "Code:"},
		{&command_diff, "Changes to a copy of your project:"},
		{&command_cp, "Files:"},
		{&command_forward, "Ports and sharing:"},
		{&command_endpoint_add, "Setting up:"},
	};
	for (size_t i = 0; i < COUNT_OF(headings); i++)
		if (headings[i].first == command)
			return headings[i].text;
	return NULL;
}
