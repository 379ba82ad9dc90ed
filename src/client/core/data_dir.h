/* Where an installation keeps the files that come with the program. */
#pragma once

/*
 * A folder that is installed as share/dunemux/`installed`, or is `built` in a build tree. It is
 * found from the program's own place, so a prefix can move. A string to free; NULL if it is absent.
 */
char *data_dir_find(const char *installed, const char *built);
