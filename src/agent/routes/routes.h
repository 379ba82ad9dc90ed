/* The function behind each route of doc/protocol.md, by the file that has it. */
#pragma once

#include "agent/routes/call.h"

/* sandbox.c */
route_function route_health, route_capabilities, route_list_sandboxes, route_create_sandbox,
	route_remove_sandbox, route_running, route_activity, route_tunnel;

/* launch.c */
route_function route_start_job;

/* jobs.c */
route_function route_rename_job, route_forget_job, route_connect, route_now, route_interrupt,
	route_terminate, route_signal_job, route_signal_pid;

/* snapshots.c: the job that the call names, or else a list of all of its kind */
route_function route_get_jobs;

/* changes.c */
route_function route_changes;

/* port_changes.c */
route_function route_port_changes;

/* logs.c */
route_function route_logs;

/* past.c */
route_function route_past;

/* process_list.c */
route_function route_process_list;

/* ports.c */
route_function route_connect_port;

/* files/arrange.c */
route_function route_make_directory, route_rename_file, route_remove_file, route_sync;

/* files/download.c */
route_function route_get_file, route_get_data, route_pack;

/* files/inspect.c */
route_function route_stat, route_home, route_list, route_tree, route_checksums;

/* files/upload.c */
route_function route_put_file, route_unpack, route_replace, route_put_part, route_measure_part,
	route_delete_part, route_commit;

/* archives.c */
route_function route_persist, route_hydrate;

/* records.c */
route_function route_record, route_flush_records;
