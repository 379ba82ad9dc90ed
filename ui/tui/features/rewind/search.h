/* Searching through time: asks what for, lists the matches as they are found, and goes to one. */
#pragma once

struct app;
struct view;

/* In the past of every pane, and of the wall's tiles. */
void search_everywhere(struct app *app);
/* In what one rewind view can show. */
void search_rewound(struct view *view);
