/* A dialog about one view, which may close beneath it when its job ends. */
#pragma once

#include "tui/core/modal.h"
#include "tui/core/view.h"

/* As modal_open, with the view as its context. The dialog goes when the view does. */
NEVER_NULL struct modal *view_modal_open(struct view *view, struct dialog *dialog,
                                         modal_accepted *accepted);
