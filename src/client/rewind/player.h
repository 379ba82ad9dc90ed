/* A terminal of its own that shows one moment of a timeline, which may grow or be trimmed. */
#pragma once

#include "client/rewind/timeline.h"

struct player;

/* Holds the timeline, which must not be empty. It starts at the end. */
NEVER_NULL struct player *player_create(struct timeline *timeline);
void player_destroy(struct player *player);

/* Lives as long as the player. */
const struct terminal *player_terminal(const struct player *player);
struct moment player_moment(const struct player *player);
int64_t player_time_ms(const struct player *player);
/* When the screen next changes, or INT64_MAX at the end. */
int64_t player_next_ms(struct player *player);
/* The label of the marker that it has just passed, or NULL. Borrowed, and any bytes. */
const char *player_marker(const struct player *player);

/* To the oldest moment, if that one is gone. */
void player_go(struct player *player, struct moment moment);
/* To the screen that was showing at that time. */
void player_seek(struct player *player, int64_t time_ms);

/* These return false, and stay, when there is nothing that way. A step is one burst of output. */
bool player_step(struct player *player, bool backward);
/* To a shell's prompt, or a marker. */
bool player_jump(struct player *player, bool backward);
