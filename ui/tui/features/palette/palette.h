/* The command palette: every action, sandbox and session, found by a few letters. */
#pragma once

struct app;

void palette_open(struct app *app);
