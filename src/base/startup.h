/* What each program of ours does first. */
#pragma once

/* Mends what a parent may leave: closed standard descriptors, a low limit, blocked signals. */
void prepare_process(void);
