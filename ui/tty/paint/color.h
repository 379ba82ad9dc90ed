/* Making do with fewer colours. */
#pragma once

#include "tty/capabilities.h"

/* From 0 to 255, of 0xRRGGBB. */
int color_brightness(uint32_t rgb);
/* The nearest style that the terminal can show. Text that could be read stays readable. */
struct style style_degrade(struct style style, const struct capabilities *capabilities);
