/*
 * The bridge of @cloudflare/sandbox 0.12. It has bare PTYs and a text-only exec, and any request
 * starts a container. So each job is a folder in the sandbox (runner.h), and listings come from
 * what this machine last saw (records.h). Files go through the scripts of the later bridge.
 */
#pragma once

#include "backend/drivers/bridge/script.h"

extern const struct driver bridge_0_12_driver;

extern const struct job_operations bridge_0_12_job_operations;
extern const struct link_operations bridge_0_12_session_link_operations;
extern const struct link_operations bridge_0_12_process_link_operations;

void bridge_0_12_start_job(struct call *call, const struct job_options *options);
operation bridge_0_12_report_waking;

/* The route of a session's socket. Connecting to it starts the session, if that has not been done.
 */
NEVER_NULL const char *bridge_0_12_pty_route(struct call *call, const char *id);
/* Ends a passive link, and returns true: here every connection can start a container. */
bool bridge_0_12_refuse_passive(struct link *link);
/* Records the status, emits it and ends the link. */
void bridge_0_12_end_with_exit(struct link *link, struct exit_status status);
