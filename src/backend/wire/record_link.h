/* A link to a job of an earlier run of its sandbox: it replays the job's record, and ends. */
#pragma once

#include "backend/driver.h"

/*
 * Takes the link over from whatever had it. If there is no such record, `if_missing` gets the
 * link's call, to end it. So it does for a link that resumes, whose owner has seen the output.
 */
void record_link_open(struct link *link, operation *if_missing);
