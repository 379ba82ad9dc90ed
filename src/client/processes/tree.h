/* A sandbox's processes as a tree, with CPU, memory and listening ports. It wakes nothing. */
#pragma once

#include "client/core/ref.h"
#include "proto/process_list.h"

struct process_row {
	const struct process_info *process;
	int depth;          /* 0 for a root */
	bool last_sibling;  /* for drawing the branches */
	double cpu_percent; /* of one core: since the last look or, at first, over its life */
	const int *ports;   /* in order */
	size_t port_count;
};

/* Borrowed until the loop's next turn. While `error` is set, the rows are the last seen. */
struct process_listing {
	bool loaded;
	bool keeps_current; /* otherwise looking is costly, and waits for process_tree_refresh */
	const struct error *error;
	const struct process_row *rows; /* each parent is followed by its descendants */
	size_t count;
};

struct process_tree;

/* It goes with `scope`. `changed` runs from the loop after each look, and may destroy the scope. */
NEVER_NULL struct process_tree *process_tree_create(struct client *client, struct scope *scope,
                                                    const struct sandbox_ref *sandbox,
                                                    void (*changed)(void *context), void *context);
void process_tree_refresh(struct process_tree *tree);
struct process_listing process_tree_read(const struct process_tree *tree);
