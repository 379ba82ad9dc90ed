/* Reaching the desktop round the terminal: its clipboard, title bar and notifications. */
#pragma once

#include "base/buffer.h"
#include "loop/scope.h"

/* These add a sequence to `out`. The texts may be anything. */
void desktop_encode_title(struct buffer *out, const char *title);
void desktop_encode_notification(struct buffer *out, const char *title, const char *body);
void desktop_encode_copy(struct buffer *out, struct span text);

/*
 * Many terminals ignore the sequence above, as tmux does unless told, and none says so. This also
 * hands the text to an enclosing tmux and to this machine's clipboard tool, in the background.
 */
void desktop_copy_by_tools(struct scope *scope, struct span text);
/* Whether there is either to try. */
bool desktop_may_have_tools(void);
/* The name of the clipboard tool that would be tried first and is installed, or NULL. */
const char *desktop_copy_tool(void);
