/* Drives a widget with the bytes that a terminal would send, and checks what it draws. */
#pragma once

#include "support/unit.h"
#include "tui/widgets/frame.h"

#define UP "\033[A"
#define DOWN "\033[B"
#define RIGHT "\033[C"
#define LEFT "\033[D"
#define PAGE_DOWN "\033[6~"
#define ESCAPE "\033[27u"
#define PASTED(text) "\033[200~" text "\033[201~"

/* Passes each event to `take`, and returns its last result. Presses count as `clicks`. */
int type_into(int (*take)(void *widget, const struct input_event *event), void *widget,
              const char *bytes, int clicks);

const struct theme *plain_theme(void);
/* The keys of lists and of copy mode, as that config binds them. */
const struct keymap *keymap_with(struct config *config);
const struct keymap *usual_keymap(void);
void expect_screen(const struct canvas *canvas, const char *expected);
bool screen_has(const struct canvas *canvas, const char *text);
