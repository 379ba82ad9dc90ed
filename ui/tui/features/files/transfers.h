/* Uploading and downloading from prompts. The actions themselves are in the table. */
#pragma once

#include "client/transfer/queue.h"

/* The queue's listener, whose context is the app: it shows progress, and how each one ended. */
void transfers_report(void *context, const struct transfer_status *status);
