#include "client/rewind/player.h"

#include <stdlib.h>
#include <sys/param.h>

#include "client/rewind/chapter.h"

enum {
	/* More than a chapter's output can scroll in practice, and packed as it fills. */
	SCROLLBACK = 100000
};

struct player {
	struct chapter_reader reader;
	struct terminal *terminal;
	struct moment at;
	int64_t time_ms;
	char *marker;
};

struct player *player_create(struct timeline *timeline)
{
	struct player *player = xmalloc(sizeof(*player));
	*player = (struct player){
		.reader.timeline = timeline_hold(timeline),
		.terminal = terminal_create(1, 1, SCROLLBACK, NULL, NULL),
		.at.chapter = INT64_MIN,
	};
	player_go(player, timeline_end(timeline));
	return player;
}

void player_destroy(struct player *player)
{
	if (!player)
		return;
	chapter_reader_finish(&player->reader);
	terminal_destroy(player->terminal);
	free(player->marker);
	free(player);
}

const struct terminal *player_terminal(const struct player *player)
{
	return player->terminal;
}

struct moment player_moment(const struct player *player)
{
	return player->at;
}

int64_t player_time_ms(const struct player *player)
{
	return player->time_ms;
}

int64_t player_next_ms(struct player *player)
{
	struct timeline_entry next;
	return chapter_reader_next(&player->reader, player->at, &next) ? next.time_ms : INT64_MAX;
}

const char *player_marker(const struct player *player)
{
	return player->marker;
}

static void play_entry(struct player *player, const struct timeline_entry *entry)
{
	if (entry->kind == ENTRY_SNAPSHOT) {
		const struct chapter *chapter =
			timeline_chapter(player->reader.timeline, entry->end.chapter);
		terminal_restart(player->terminal);
		terminal_clear_history(player->terminal);
		terminal_add_pictures(player->terminal, timeline_pictures(player->reader.timeline));
		terminal_resize(player->terminal, chapter->cols, chapter->rows);
	}
	if (entry->time_ms != player->time_ms || entry->kind != ENTRY_OUTPUT)
		xstrset(&player->marker, NULL);
	if (entry->kind == ENTRY_MARKER)
		player->marker = xstrndup(entry->text.data, entry->text.length);
	else
		terminal_write(player->terminal, entry->text);
	player->at = entry->end;
	player->time_ms = entry->time_ms;
}

void player_go(struct player *player, struct moment moment)
{
	struct moment oldest = timeline_start(player->reader.timeline);
	if (moment_compare(moment, oldest) < 0)
		moment = oldest;
	if (moment.chapter != player->at.chapter || moment.offset < player->at.offset)
		player->at = (struct moment){moment.chapter};
	struct timeline_entry entry;
	while (moment_compare(player->at, moment) < 0 &&
	       chapter_reader_next(&player->reader, player->at, &entry))
		play_entry(player, &entry);
}

/* What a move is looking for. */
struct goal {
	bool (*suits)(const struct timeline_entry *entry);
	struct moment after, before;
	int64_t until_ms;
	bool backward; /* the last entry that suits, and not the first */
};

static struct goal goal_beyond(struct moment from, bool backward,
                               bool (*suits)(const struct timeline_entry *entry))
{
	return (struct goal){
		.suits = suits,
		.after = backward ? (struct moment){INT64_MIN} : from,
		.before = backward ? from : (struct moment){INT64_MAX},
		.until_ms = INT64_MAX,
		.backward = backward,
	};
}

static bool find_in_chapter(struct player *player, int64_t number, const struct goal *goal,
                            struct moment *found)
{
	const struct chapter *chapter = timeline_chapter(player->reader.timeline, number);
	if (chapter->start_ms > goal->until_ms ||
	    (goal->suits == entry_is_landmark && chapter->has_no_landmark))
		return false;
	bool any = false;
	struct timeline_entry entry = {.end = {number}};
	if (number == goal->after.chapter)
		entry.end = goal->after;
	while (entry.end.offset < chapter->size && (goal->backward || !any) &&
	       chapter_reader_next(&player->reader, entry.end, &entry) &&
	       moment_compare(entry.end, goal->before) < 0 && entry.time_ms <= goal->until_ms) {
		if (goal->suits(&entry)) {
			*found = entry.end;
			any = true;
		}
	}
	return any;
}

static bool find(struct player *player, struct goal goal, struct moment *found)
{
	int64_t first = MAX(goal.after.chapter, timeline_start(player->reader.timeline).chapter);
	int64_t last = MIN(goal.before.chapter, timeline_end(player->reader.timeline).chapter);
	for (; first <= last; goal.backward ? last-- : first++) {
		if (find_in_chapter(player, goal.backward ? last : first, &goal, found))
			return true;
	}
	return false;
}

void player_seek(struct player *player, int64_t time_ms)
{
	struct goal goal = goal_beyond((struct moment){INT64_MAX}, true, entry_is_settled);
	struct moment found = timeline_start(player->reader.timeline);
	goal.until_ms = time_ms;
	find(player, goal, &found);
	player_go(player, found);
}

bool player_step(struct player *player, bool backward)
{
	struct moment found;
	if (!find(player, goal_beyond(player->at, backward, entry_ends_frame), &found)) {
		found = timeline_start(player->reader.timeline);
		if (!backward || moment_compare(found, player->at) >= 0)
			return false;
	}
	player_go(player, found);
	return true;
}

/* A prompt is often drawn in several writes, so this goes on to the end of its frame. */
static struct moment end_of_frame(struct player *player, struct moment landmark)
{
	struct timeline_entry entry = {.end.chapter = landmark.chapter};
	while (chapter_reader_next(&player->reader, entry.end, &entry)) {
		bool reached = moment_compare(entry.end, landmark) >= 0;
		if (reached && (entry.kind == ENTRY_MARKER || entry_ends_frame(&entry)))
			break;
	}
	return entry.end;
}

bool player_jump(struct player *player, bool backward)
{
	struct moment from = player->at;
	while (find(player, goal_beyond(from, backward, entry_is_landmark), &from)) {
		struct moment target = end_of_frame(player, from);
		if (!backward || moment_compare(target, player->at) < 0) {
			player_go(player, target);
			return true;
		}
	}
	return false;
}
