/* The help screen: every key as it is bound now, in a list that filters. */
#pragma once

struct app;

void help_open(struct app *app);
