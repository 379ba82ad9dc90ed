#include "proto/process_list.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void process_list_finish(struct process_list *list)
{
	for (size_t i = 0; i < list->process_count; i++)
		free(list->processes[i].command);
	free(list->processes);
	free(list->ports);
	*list = (struct process_list){0};
}

void process_list_add_process(struct process_list *list, const struct process_info *process,
                              struct span command)
{
	if (list->process_count == PROCESS_LIST_MAX_PROCESSES)
		return;
	struct buffer text = {0};
	buffer_append_span(&text, span_first(command, PROCESS_LIST_COMMAND_MAX_LENGTH));
	for (size_t i = 0; i < text.length; i++) {
		if (text.data[i] == '\0')
			text.data[i] = ' ';
	}
	struct span trimmed = span_trim(buffer_span(&text));
	list->processes = xgrow(list->processes, &list->process_capacity, list->process_count + 1,
	                        sizeof(*process));
	list->processes[list->process_count] = *process;
	list->processes[list->process_count++].command = xstrndup(trimmed.data, trimmed.length);
	buffer_finish(&text);
}

void process_list_add_port(struct process_list *list, struct port_info port)
{
	if (list->port_count == PROCESS_LIST_MAX_PORTS)
		return;
	list->ports = xgrow(list->ports, &list->port_capacity, list->port_count + 1, sizeof(port));
	list->ports[list->port_count++] = port;
}

static int compare_processes(const void *left, const void *right)
{
	return ((const struct process_info *)left)->pid - ((const struct process_info *)right)->pid;
}

static int compare_ports(const void *left, const void *right)
{
	const struct port_info *first = left, *second = right;
	return first->port != second->port ? first->port - second->port : first->pid - second->pid;
}

static void sort_processes(struct process_list *list)
{
	struct process_info *items = list->processes;
	qsort(items, list->process_count, sizeof(*items), compare_processes);
	size_t kept = 1;
	for (size_t i = 1; i < list->process_count; i++) {
		if (items[i].pid == items[kept - 1].pid)
			free(items[i].command);
		else
			items[kept++] = items[i];
	}
	list->process_count = kept;
}

static void sort_ports(struct process_list *list)
{
	struct port_info *items = list->ports;
	qsort(items, list->port_count, sizeof(*items), compare_ports);
	size_t kept = 1;
	for (size_t i = 1; i < list->port_count; i++) {
		if (compare_ports(&items[i], &items[kept - 1]) != 0)
			items[kept++] = items[i];
	}
	list->port_count = kept;
}

void process_list_sort(struct process_list *list)
{
	if (list->process_count > 0)
		sort_processes(list);
	if (list->port_count > 0)
		sort_ports(list);
}

const struct process_info *process_list_find(const struct process_list *list, int pid)
{
	const struct process_info key = {.pid = pid};
	if (list->process_count == 0)
		return NULL;
	return bsearch(&key, list->processes, list->process_count, sizeof(key), compare_processes);
}

static json_t *process_to_json(const struct process_info *process)
{
	const char state[] = {process->state, '\0'};
	return json_pack("{si si so so so sI sI sI}", "pid", process->pid, "parent",
	                 process->parent, "state", json_lossy_string(state), "name",
	                 json_lossy_string(process->name), "command",
	                 json_lossy_string(process->command), "started",
	                 (json_int_t)process->started_ms, "cpu", (json_int_t)process->cpu_ms,
	                 "memory", (json_int_t)process->memory);
}

json_t *process_list_to_json(const struct process_list *list)
{
	json_t *processes = json_array(), *ports = json_array();
	for (size_t i = 0; i < list->process_count; i++)
		json_array_append_new(processes, process_to_json(&list->processes[i]));
	for (size_t i = 0; i < list->port_count; i++)
		json_array_append_new(ports, json_pack("{si si}", "port", list->ports[i].port,
		                                       "pid", list->ports[i].pid));
	return json_pack("{sI so so}", "clock", (json_int_t)list->clock_ms, "processes", processes,
	                 "ports", ports);
}

static const char *text_or_empty(const json_t *object, const char *key)
{
	const char *text = json_get_string(object, key);
	return text ? text : "";
}

static uint64_t read_amount(const json_t *object, const char *key)
{
	return (uint64_t)json_get_integer(object, key, 0, INT64_MAX, 0);
}

static void read_process(const json_t *object, struct process_list *list)
{
	char state = text_or_empty(object, "state")[0];
	struct process_info process = {
		.pid = (int)json_get_integer(object, "pid", 1, INT_MAX, 0),
		.parent = (int)json_get_integer(object, "parent", 0, INT_MAX, 0),
		.state = state >= 'A' && state <= 'z' ? state : '?',
		.started_ms = read_amount(object, "started"),
		.cpu_ms = read_amount(object, "cpu"),
		.memory = read_amount(object, "memory"),
	};
	snprintf(process.name, sizeof(process.name), "%s", text_or_empty(object, "name"));
	if (process.pid > 0)
		process_list_add_process(list, &process, span_of(text_or_empty(object, "command")));
}

bool process_list_from_json(const json_t *object, struct process_list *list)
{
	const json_t *processes = json_object_get(object, "processes");
	const json_t *ports = json_object_get(object, "ports");
	if (!json_is_array(processes) || !json_is_array(ports))
		return false;
	list->clock_ms = read_amount(object, "clock");
	for (size_t i = 0; i < json_array_size(processes); i++)
		read_process(json_array_get(processes, i), list);
	for (size_t i = 0; i < json_array_size(ports); i++) {
		const json_t *item = json_array_get(ports, i);
		struct port_info port = {(int)json_get_integer(item, "port", 1, UINT16_MAX, 0),
		                         (int)json_get_integer(item, "pid", 1, INT_MAX, 0)};
		if (port.port > 0)
			process_list_add_port(list, port);
	}
	process_list_sort(list);
	return true;
}
