#include "client/rewind/past_search.h"

#include <stdlib.h>
#include <sys/param.h>

#include "client/rewind/chapter.h"
#include "client/rewind/player.h"

enum {
	LINES_A_STEP = 1500,
	BYTES_A_LINE = 100, /* parsing this much costs about as much as searching a line */
	COLS_BEFORE_MATCH = 30,
};

/*
 * A match is known by its row's text up to its end. So it is not new again when it scrolls, is
 * repainted, or has more typed after it.
 */
struct match_keys {
	uint64_t *keys;
	size_t count, capacity;
};

struct past_search {
	struct chapter_reader reader;
	struct player *player;
	struct search *search;
	struct moment at; /* how far the chapter in hand has been searched */
	int64_t top;      /* the screen's first line at the last look */
	struct match_keys before, now;

	/* For the length of a step. */
	void (*found)(void *context, const struct past_hit *hit);
	void *context;
	bool quiet;
};

struct past_search *past_search_create(struct timeline *timeline, struct search *search)
{
	struct past_search *past = xmalloc(sizeof(*past));
	*past = (struct past_search){
		.reader.timeline = timeline_hold(timeline),
		.search = search,
		.at.chapter = timeline_end(timeline).chapter,
	};
	return past;
}

void past_search_destroy(struct past_search *past)
{
	chapter_reader_finish(&past->reader);
	player_destroy(past->player);
	free(past->before.keys);
	free(past->now.keys);
	free(past);
}

static uint64_t key_of(const struct terminal *terminal, struct range match)
{
	struct buffer text = {0};
	extract_text(terminal, (struct range){{match.start.line, 0}, match.end}, 0, &text);
	uint64_t key = 0;
	for (size_t i = 0; i < text.length; i++)
		key = key * 1099511628211U + (uint8_t)text.data[i];
	buffer_finish(&text);
	return key;
}

static bool take_key(struct match_keys *seen, uint64_t key)
{
	for (size_t i = seen->count; i-- > 0;) {
		if (seen->keys[i] == key) {
			seen->keys[i] = seen->keys[--seen->count];
			return true;
		}
	}
	return false;
}

static void report(struct past_search *past, struct range match)
{
	const struct terminal *terminal = player_terminal(past->player);
	struct past_hit hit = {
		.moment = player_moment(past->player),
		.time_ms = player_time_ms(past->player),
		.row = (int)(match.start.line - terminal_screen_line(terminal)),
	};
	struct range around = {{match.start.line, MAX(0, match.start.col - COLS_BEFORE_MATCH)},
	                       {match.end.line, terminal_cols(terminal)}};
	struct buffer text = {0};
	extract_text(terminal, around, 0, &text);
	text_copy_printable(hit.text, sizeof(hit.text), span_trim(buffer_span(&text)));
	buffer_finish(&text);
	past->found(past->context, &hit);
}

static void on_match(void *context, struct range match)
{
	struct past_search *past = context;
	const struct terminal *terminal = player_terminal(past->player);
	uint64_t key = key_of(terminal, match);
	if (!take_key(&past->before, key) && !past->quiet)
		report(past, match);
	struct match_keys *now = &past->now;
	if (match.end.line >= terminal_screen_line(terminal)) {
		now->keys = xgrow(now->keys, &now->capacity, now->count + 1, sizeof(*now->keys));
		now->keys[now->count++] = key;
	}
}

/* Searches the screen, and what has scrolled off it since the last look. Returns how many lines. */
static int look(struct past_search *past)
{
	const struct terminal *terminal = player_terminal(past->player);
	int64_t first = terminal_clamp_line(terminal, past->top);
	past->top = terminal_screen_line(terminal);
	int count = (int)(past->top - first) + terminal_rows(terminal);
	/* The player has only one chapter's output, which bounds a line. */
	count = search_each(past->search, terminal, first, count, INT64_MAX, on_match, past);

	struct match_keys spare = {past->before.keys, 0, past->before.capacity};
	past->before = past->now;
	past->now = spare;
	return count;
}

static int search_entry(struct past_search *past, const struct timeline_entry *entry)
{
	const struct timeline *timeline = past->reader.timeline;
	bool opens = entry->kind == ENTRY_SNAPSHOT;
	bool closes = entry->end.offset == timeline_chapter(timeline, entry->end.chapter)->size;
	player_go(past->player, entry->end);
	/* What a snapshot shows has appeared in the chapter before it, if there is one. */
	past->quiet = opens && entry->end.chapter > timeline_start(timeline).chapter;
	if (opens) {
		past->before.count = 0;
		past->top = past->quiet ? terminal_screen_line(player_terminal(past->player)) : 0;
	}
	bool worth_a_look = opens || closes || entry_is_settled(entry);
	return (int)(entry->text.length / BYTES_A_LINE) + 1 + (worth_a_look ? look(past) : 0);
}

bool past_search_step(struct past_search *past,
                      void (*found)(void *context, const struct past_hit *hit), void *context)
{
	/* Not sooner, so that a search of many timelines starts at once. */
	if (!past->player)
		past->player = player_create(past->reader.timeline);
	past->found = found;
	past->context = context;
	for (int lines = 0; lines < LINES_A_STEP;) {
		const struct chapter *chapter =
			timeline_chapter(past->reader.timeline, past->at.chapter);
		struct timeline_entry entry;
		if (!chapter)
			return false;
		if (past->at.offset < chapter->size &&
		    chapter_reader_next(&past->reader, past->at, &entry)) {
			lines += search_entry(past, &entry);
			past->at = entry.end;
		} else {
			past->at = (struct moment){past->at.chapter - 1};
		}
	}
	return true;
}
