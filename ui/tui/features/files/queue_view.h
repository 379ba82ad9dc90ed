/* The transfers, with their progress, to cancel, retry or look into. */
#pragma once

struct app;

void queue_view_open(struct app *app);
