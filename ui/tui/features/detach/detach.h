/* Leaving, after asking about whatever it would cut short, keep billed or lose. */
#pragma once

struct app;

void detach_begin(struct app *app);
