/* The links in a sandbox's home that lead to what --with shows of the user's home. */
#pragma once

#include "base/strv.h"

/*
 * Leaves `home` with a link for each of `shown` that lies in the user's home, and with none from
 * earlier runs. What a link displaces is kept as NAME.before-with, and comes back when the link
 * goes. The sandbox must not be running. Where it has put a link or a file in the way of a folder,
 * that place is left out.
 */
void home_links_update(const char *home, const struct strv *shown);
