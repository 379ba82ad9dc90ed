/* Putting the config into effect. Mistakes in it become a notice, and the rest of it holds. */
#pragma once

struct app;

void settings_apply(struct app *app);
/* Only what also depends on the outer terminal's colours. */
void settings_apply_theme(struct app *app);
/* Reads the file again. */
void settings_reload(struct app *app);
void settings_finish(struct app *app);
