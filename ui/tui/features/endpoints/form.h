/* The questions that add an endpoint or change its key, and the test that follows them. */
#pragma once

struct app;

void endpoint_form_add(struct app *app);
void endpoint_form_change_key(struct app *app, const char *name);
