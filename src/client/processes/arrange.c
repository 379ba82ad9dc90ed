#include "client/processes/arrange.h"

#include <stdlib.h>

static const size_t none = SIZE_MAX;

/* Indexes into the process list. One more node, after theirs, is the parent of the roots. */
struct node {
	size_t parent, first_child, next_sibling;
	size_t first_port, port_count;
	size_t walked_from; /* which search for a loop has passed through, plus 1 */
};

void arrangement_finish(struct arrangement *arrangement)
{
	process_list_finish(&arrangement->process_list);
	free(arrangement->rows);
	free(arrangement->ports);
	*arrangement = (struct arrangement){0};
}

static size_t index_of(const struct process_list *process_list, int pid)
{
	const struct process_info *process = process_list_find(process_list, pid);
	return process ? (size_t)(process - process_list->processes) : process_list->process_count;
}

/* A sandbox may report any parents at all. Where they form a loop, one of it becomes a root. */
static void break_loops(struct node *nodes, size_t top)
{
	for (size_t start = 0; start < top; start++) {
		size_t at = start;
		for (; at != top && nodes[at].walked_from == 0; at = nodes[at].parent)
			nodes[at].walked_from = start + 1;
		if (at != top && nodes[at].walked_from == start + 1)
			nodes[at].parent = top;
	}
}

static struct node *link_nodes(const struct process_list *process_list)
{
	size_t top = process_list->process_count;
	struct node *nodes = xcalloc(top + 1, sizeof(*nodes));
	for (size_t i = 0; i <= top; i++) {
		nodes[i].parent =
			i < top ? index_of(process_list, process_list->processes[i].parent) : top;
		nodes[i].first_child = none;
	}
	break_loops(nodes, top);
	for (size_t i = top; i-- > 0;) {
		nodes[i].next_sibling = nodes[nodes[i].parent].first_child;
		nodes[nodes[i].parent].first_child = i;
	}
	return nodes;
}

/* Returns the ports, with those of each process side by side. */
static int *group_ports(const struct process_list *process_list, struct node *nodes)
{
	for (size_t i = 0; i < process_list->port_count; i++)
		nodes[index_of(process_list, process_list->ports[i].pid)].port_count++;
	for (size_t i = 0, next = 0; i <= process_list->process_count; i++) {
		nodes[i].first_port = next;
		next += nodes[i].port_count;
		nodes[i].port_count = 0;
	}
	int *ports = xcalloc(process_list->port_count + 1, sizeof(*ports));
	for (size_t i = 0; i < process_list->port_count; i++) {
		struct node *owner = &nodes[index_of(process_list, process_list->ports[i].pid)];
		ports[owner->first_port + owner->port_count++] = process_list->ports[i].port;
	}
	return ports;
}

static double cpu_percent(const struct process_info *process, uint64_t clock_ms,
                          const struct process_list *earlier)
{
	const struct process_info *before = process_list_find(earlier, process->pid);
	bool is_same = before && before->started_ms == process->started_ms;
	uint64_t from_ms = is_same ? earlier->clock_ms : process->started_ms;
	uint64_t used_before = is_same ? before->cpu_ms : 0;
	if (clock_ms <= from_ms || process->cpu_ms < used_before)
		return 0;
	return 100.0 * (double)(process->cpu_ms - used_before) / (double)(clock_ms - from_ms);
}

static void fill_rows(struct arrangement *arrangement, const struct node *nodes,
                      const struct process_list *earlier)
{
	const struct process_list *process_list = &arrangement->process_list;
	size_t top = process_list->process_count, at = nodes[top].first_child;
	int depth = 0;
	for (size_t row = 0; row < top; row++) {
		arrangement->rows[row] = (struct process_row){
			.process = &process_list->processes[at],
			.depth = depth,
			.last_sibling = nodes[at].next_sibling == none,
			.cpu_percent = cpu_percent(&process_list->processes[at],
		                                   process_list->clock_ms, earlier),
			.ports = arrangement->ports + nodes[at].first_port,
			.port_count = nodes[at].port_count,
		};
		if (nodes[at].first_child != none) {
			at = nodes[at].first_child;
			depth++;
			continue;
		}
		for (; nodes[at].next_sibling == none && depth > 0; depth--)
			at = nodes[at].parent;
		at = nodes[at].next_sibling;
	}
}

void arrangement_update(struct arrangement *arrangement, const struct process_list *process_list)
{
	struct arrangement earlier = *arrangement;
	*arrangement = (struct arrangement){.process_list.clock_ms = process_list->clock_ms};
	for (size_t i = 0; i < process_list->process_count; i++)
		process_list_add_process(&arrangement->process_list, &process_list->processes[i],
		                         span_of(process_list->processes[i].command));
	struct node *nodes = link_nodes(process_list);
	arrangement->ports = group_ports(process_list, nodes);
	arrangement->rows = xcalloc(process_list->process_count + 1, sizeof(*arrangement->rows));
	fill_rows(arrangement, nodes, &earlier.process_list);
	free(nodes);
	arrangement_finish(&earlier);
}
