/* A picture among the lines that a command prints on its terminal. */
#pragma once

#include "tty/device/graphics.h"

/*
 * Decodes the file, and sends only our own encoding of its pixels. False if it cannot be shown.
 * What the terminal replies is added to `graphics`.
 */
bool picture_print(struct span file, struct graphics_support *graphics);
