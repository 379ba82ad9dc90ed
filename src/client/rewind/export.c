#include "client/rewind/export.h"

#include "client/rewind/chapter.h"

struct timeline_export {
	struct scope *scope;   /* has no parent: the file is finished whoever still waits */
	struct scope *waiting; /* NULL once the caller has gone */
	struct chapter_reader reader;
	struct recorder *recorder;
	struct moment at, end;
	bool painted; /* the screen so far follows from what is in the file */
	void (*done)(void *context, const struct error *error, const char *path);
	void *context;
};

static void write_snapshot(struct timeline_export *export, const struct timeline_entry *entry)
{
	const struct chapter *chapter =
		timeline_chapter(export->reader.timeline, entry->end.chapter);
	bool overtaken = entry->end.chapter > export->at.chapter + export->painted;
	bool breaks = export->painted && (overtaken || chapter->cause == CHAPTER_BREAK);
	if (overtaken)
		recorder_mark(export->recorder,
		              span_of("gap: output came faster than it was saved"), entry->time_ms);
	if (breaks)
		recorder_reset(export->recorder, entry->time_ms);
	recorder_resize(export->recorder, chapter->cols, chapter->rows, entry->time_ms);
	if (breaks || !export->painted)
		recorder_output(export->recorder, entry->text, entry->time_ms);
	export->painted = true;
}

static void write_chapter(struct timeline_export *export)
{
	struct timeline_entry entry;
	while (moment_compare(export->at, export->end) < 0 &&
	       chapter_reader_next(&export->reader, export->at, &entry)) {
		if (entry.kind == ENTRY_SNAPSHOT)
			write_snapshot(export, &entry);
		else if (entry.kind == ENTRY_MARKER)
			recorder_mark(export->recorder, entry.text, entry.time_ms);
		else
			recorder_output(export->recorder, entry.text, entry.time_ms);
		export->at = entry.end;
		if (entry.end.offset ==
		    timeline_chapter(export->reader.timeline, entry.end.chapter)->size)
			return;
	}
}

static void on_flushed(void *context, const struct error *error)
{
	struct timeline_export *export = context;
	if (!error && moment_compare(export->at, export->end) < 0) {
		write_chapter(export);
		recorder_flush(export->recorder, on_flushed, export);
		return;
	}
	if (export->waiting)
		export->done(export->context, error, recorder_path(export->recorder));
	scope_destroy(export->waiting);
	chapter_reader_finish(&export->reader);
	recorder_destroy(export->recorder);
	scope_destroy(export->scope);
}

static void stop_waiting(void *context)
{
	((struct timeline_export *)context)->waiting = NULL;
}

void timeline_export(struct scope *scope, struct timeline *timeline, struct recorder *recorder,
                     int64_t wall_offset_ms,
                     void (*done)(void *context, const struct error *error, const char *path),
                     void *context)
{
	struct scope *own = scope_create(scope);
	scope_detach(own);
	struct timeline_export *export = scope_alloc(own, sizeof(*export));
	*export = (struct timeline_export){
		.scope = own,
		.waiting = scope_create(scope),
		.reader.timeline = timeline_hold(timeline),
		.recorder = recorder,
		.at.chapter = timeline_start(timeline).chapter,
		.end = timeline_end(timeline),
		.done = done,
		.context = context,
	};
	scope_on_destroy(export->waiting, stop_waiting, export);
	const struct chapter *first = timeline_chapter(timeline, export->at.chapter);
	recorder_begin(recorder, first->cols, first->rows, first->start_ms,
	               first->start_ms + wall_offset_ms);
	recorder_flush(recorder, on_flushed, export);
}
