/* Making do with fewer colours. */
#pragma once

#include "tty/capabilities.h"

/* From 0 to 255, of 0xRRGGBB. */
int color_brightness(uint32_t rgb);
/* The nearest style that the terminal can show. Text that could be read stays readable. */
struct style style_degrade(struct style style, const struct capabilities *capabilities);
/* For a block element, which is part of a picture: the nearest colours, even if they are the same.
 */
struct style style_for_blocks(struct style style, const struct capabilities *capabilities);
