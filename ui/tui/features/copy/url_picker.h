/* Choosing among the URLs in a terminal and its recent history, newest first. */
#pragma once

#include "tui/widgets/dialog.h"

/* A menu, whose `menu_label` is the whole URL once accepted. NULL if there is no URL. */
struct dialog *url_picker_create(const struct terminal *terminal);
