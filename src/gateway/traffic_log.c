#include "gateway/traffic_log.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/text.h"

static struct traffic *find_or_add(struct traffic_log *log, const char *host, int port,
                                   bool allowed)
{
	struct traffic *oldest = log->items;
	for (struct traffic *item = log->items; item < log->items + log->count; item++) {
		if (item->port == port && item->allowed == allowed && text_equals(item->host, host))
			return item;
		if (item->last_ms < oldest->last_ms)
			oldest = item;
	}
	struct traffic *item = log->count < TRAFFIC_LIMIT ? &log->items[log->count++] : oldest;
	*item = (struct traffic){.port = port, .allowed = allowed};
	snprintf(item->host, sizeof(item->host), "%s", host);
	return item;
}

void traffic_log_add(struct traffic_log *log, const char *host, int port, bool allowed,
                     const char *problem, const char *remedy)
{
	pthread_mutex_lock(&log->lock);
	struct traffic *item = find_or_add(log, host, port, allowed);
	item->count++;
	item->last_ms = clock_wall_ms();
	text_copy_printable(item->problem, sizeof(item->problem), span_of(problem ? problem : ""));
	/* A private address is opened for the one port, even if that is the web's. */
	item->remedy = !remedy                     ? (struct host_text){""}
	               : text_equals(remedy, host) ? host_rule_for(remedy, port)
	                                           : host_and_port(remedy, port);
	pthread_mutex_unlock(&log->lock);
}

json_t *traffic_log_to_json(struct traffic_log *log, const struct policy *policy)
{
	json_t *array = json_array();
	pthread_mutex_lock(&log->lock);
	for (size_t i = 0; i < log->count; i++) {
		struct traffic item = log->items[i];
		struct host_rule remedy;
		struct error ignored;
		if (item.remedy.text[0] && (!host_rule_parse(item.remedy.text, &remedy, &ignored) ||
		                            policy_allows(policy, remedy.host, item.port)))
			item.remedy.text[0] = '\0';
		json_array_append_new(array, traffic_to_json(&item));
	}
	pthread_mutex_unlock(&log->lock);
	return array;
}
