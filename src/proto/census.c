#include "proto/census.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void census_finish(struct census *census)
{
	for (size_t i = 0; i < census->process_count; i++)
		free(census->processes[i].command);
	free(census->processes);
	free(census->ports);
	*census = (struct census){0};
}

void census_add_process(struct census *census, const struct process_info *process,
                        struct span command)
{
	if (census->process_count == CENSUS_MAX_PROCESSES)
		return;
	struct buffer text = {0};
	buffer_append_span(&text, span_first(command, CENSUS_COMMAND_MAX_LENGTH));
	for (size_t i = 0; i < text.length; i++) {
		if (text.data[i] == '\0')
			text.data[i] = ' ';
	}
	struct span trimmed = span_trim(buffer_span(&text));
	census->processes = xgrow(census->processes, &census->process_capacity,
	                          census->process_count + 1, sizeof(*process));
	census->processes[census->process_count] = *process;
	census->processes[census->process_count++].command = xstrndup(trimmed.data, trimmed.length);
	buffer_finish(&text);
}

void census_add_port(struct census *census, struct port_info port)
{
	if (census->port_count == CENSUS_MAX_PORTS)
		return;
	census->ports =
		xgrow(census->ports, &census->port_capacity, census->port_count + 1, sizeof(port));
	census->ports[census->port_count++] = port;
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

static void sort_processes(struct census *census)
{
	struct process_info *items = census->processes;
	qsort(items, census->process_count, sizeof(*items), compare_processes);
	size_t kept = 1;
	for (size_t i = 1; i < census->process_count; i++) {
		if (items[i].pid == items[kept - 1].pid)
			free(items[i].command);
		else
			items[kept++] = items[i];
	}
	census->process_count = kept;
}

static void sort_ports(struct census *census)
{
	struct port_info *items = census->ports;
	qsort(items, census->port_count, sizeof(*items), compare_ports);
	size_t kept = 1;
	for (size_t i = 1; i < census->port_count; i++) {
		if (compare_ports(&items[i], &items[kept - 1]) != 0)
			items[kept++] = items[i];
	}
	census->port_count = kept;
}

void census_sort(struct census *census)
{
	if (census->process_count > 0)
		sort_processes(census);
	if (census->port_count > 0)
		sort_ports(census);
}

const struct process_info *census_find(const struct census *census, int pid)
{
	const struct process_info key = {.pid = pid};
	if (census->process_count == 0)
		return NULL;
	return bsearch(&key, census->processes, census->process_count, sizeof(key),
	               compare_processes);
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

json_t *census_to_json(const struct census *census)
{
	json_t *processes = json_array(), *ports = json_array();
	for (size_t i = 0; i < census->process_count; i++)
		json_array_append_new(processes, process_to_json(&census->processes[i]));
	for (size_t i = 0; i < census->port_count; i++)
		json_array_append_new(ports, json_pack("{si si}", "port", census->ports[i].port,
		                                       "pid", census->ports[i].pid));
	return json_pack("{sI so so}", "clock", (json_int_t)census->clock_ms, "processes",
	                 processes, "ports", ports);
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

static void read_process(const json_t *object, struct census *census)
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
		census_add_process(census, &process, span_of(text_or_empty(object, "command")));
}

bool census_from_json(const json_t *object, struct census *census)
{
	const json_t *processes = json_object_get(object, "processes");
	const json_t *ports = json_object_get(object, "ports");
	if (!json_is_array(processes) || !json_is_array(ports))
		return false;
	census->clock_ms = read_amount(object, "clock");
	for (size_t i = 0; i < json_array_size(processes); i++)
		read_process(json_array_get(processes, i), census);
	for (size_t i = 0; i < json_array_size(ports); i++) {
		const json_t *item = json_array_get(ports, i);
		struct port_info port = {(int)json_get_integer(item, "port", 1, UINT16_MAX, 0),
		                         (int)json_get_integer(item, "pid", 1, INT_MAX, 0)};
		if (port.port > 0)
			census_add_port(census, port);
	}
	census_sort(census);
	return true;
}
