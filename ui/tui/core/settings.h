/* Putting the config into effect. Mistakes in it become a notice, and the rest of it holds. */
#pragma once

struct app;

void app_settings_apply(struct app *app);
/* Only what also depends on the outer terminal's colours. */
void app_settings_apply_theme(struct app *app);
/* Reads the file again. */
void app_settings_reload(struct app *app);
void app_settings_finish(struct app *app);
