/* The sequences that move the cursor or change cells, and the guards libvterm needs for them. */
#pragma once

#include "term/emulate/state.h"

/* Returns whether the CSI was one of them. */
bool editing_run_csi(struct terminal *terminal, const struct sequence *sequence);

void editing_carriage_return(struct terminal *terminal);
/* CUU, CUD, CUF or CUB, by its final letter. */
void editing_move(struct terminal *terminal, int command, int count);
/* IND ('B') and RI ('A'): one row on, scrolling at the margin. */
void editing_index(struct terminal *terminal, int direction);
void editing_tab(struct terminal *terminal, int count);
/* DECALN. */
void editing_fill_for_alignment(struct terminal *terminal);
