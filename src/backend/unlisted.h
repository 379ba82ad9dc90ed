/* Processes that only do dunemux's own work, which no list of jobs shows. */
#pragma once

/* The $0 of such a process, whose argv starts: sh -c SCRIPT UNLISTED_PROCESS_NAME */
#define UNLISTED_PROCESS_NAME "dunemux-unlisted"
