/* Choosing the sessions of a broadcast, which starts once the user has seen them listed. */
#pragma once

struct app;

void recipients_choose(struct app *app);
