#include "client/core/client.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "client/core/announcements.h"
#include "client/core/questions.h"
#include "loop/loop.h"

enum {
	STARTED_JOBS_KEPT = 8,
	JUST_STARTED_MS = 3000,
};

struct started_job {
	struct job_ref job;
	struct start_note start_note;
	uint64_t at_ms; /* 0 for a free slot */
};

struct client {
	struct loop *loop;
	struct config *config;
	struct questions *questions; /* compiled when first needed */
	struct backend **endpoints;  /* those in use, and then the retired */
	size_t endpoint_count;
	size_t retired_count;
	size_t endpoint_capacity;
	struct backend *chosen;
	struct list listeners;
	struct started_job started[STARTED_JOBS_KEPT];
	size_t next_started;
};

struct client *client_create(struct loop *loop, struct config *config)
{
	struct client *client = xcalloc(1, sizeof(*client));
	client->loop = loop;
	client->config = config;
	list_init(&client->listeners);
	return client;
}

void client_destroy(struct client *client)
{
	if (!client)
		return;
	for (size_t i = 0; i < client->endpoint_count + client->retired_count; i++)
		backend_destroy(client->endpoints[i]);
	free(client->endpoints);
	questions_destroy(client->questions);
	config_destroy(client->config);
	free(client);
}

struct loop *client_loop(const struct client *client)
{
	return client->loop;
}

struct config *client_config(const struct client *client)
{
	return client->config;
}

void client_replace_config(struct client *client, struct config *config)
{
	config_destroy(client->config);
	client->config = config;
	questions_destroy(client->questions);
	client->questions = NULL;
}

const struct questions *client_questions(struct client *client)
{
	if (!client->questions)
		client->questions = questions_create(client->config);
	return client->questions;
}

static void announce_endpoints(struct client *client)
{
	LIST_FOR_EACH (struct change_listener, listener, &client->listeners, link)
		listener->endpoints_changed(listener);
}

void client_add_endpoint(struct client *client, struct backend *backend)
{
	size_t total = client->endpoint_count + client->retired_count;
	client->endpoints =
		xgrow(client->endpoints, &client->endpoint_capacity, total + 1, sizeof(backend));
	struct backend **slot = &client->endpoints[client->endpoint_count++];
	memmove(slot + 1, slot, client->retired_count * sizeof(backend));
	*slot = backend;
	if (!client->chosen)
		client->chosen = backend;
	announce_endpoints(client);
}

void client_retire_endpoint(struct client *client, const char *name)
{
	size_t index = 0;
	while (index < client->endpoint_count &&
	       strcmp(backend_name(client->endpoints[index]), name) != 0)
		index++;
	if (index == client->endpoint_count)
		return;

	struct backend **slot = &client->endpoints[index];
	struct backend *retired = *slot;
	memmove(slot, slot + 1, (--client->endpoint_count - index) * sizeof(retired));
	client->endpoints[client->endpoint_count] = retired;
	client->retired_count++;
	if (client->chosen == retired)
		client->chosen = client->endpoint_count > 0 ? client->endpoints[0] : NULL;
	announce_endpoints(client);
}

bool client_choose_endpoint(struct client *client, const char *name, struct error *error)
{
	struct backend *backend = client_endpoint(client, name, error);
	if (!backend)
		return false;
	client->chosen = backend;
	return true;
}

static void report_unknown_endpoint(const struct client *client, const char *name,
                                    struct error *error)
{
	/* Only a restored pane names such a URL. The key in SANDBOX_API_KEY is not meant for it. */
	if (strstr(name, "://")) {
		error_set(error, ERROR_NOT_FOUND,
		          "this was opened with another URL, which this run does not use");
		error_advise(error, "it comes back with: dunemux -e %s", name);
		return;
	}
	struct strv names = {0};
	for (size_t i = 0; i < client->endpoint_count; i++)
		strv_push(&names, backend_name(client->endpoints[i]));
	const char *slip = text_suggest(name, strv_items(&names));
	char *known = strv_join(&names, ", ");

	error_set(error, ERROR_NOT_FOUND, "there is no endpoint \"%s\"", name);
	if (slip)
		error_advise(error, "did you mean \"%s\"?", slip);
	else
		error_advise(error, "the endpoints are: %s", known);
	free(known);
	strv_finish(&names);
}

struct backend *client_endpoint(const struct client *client, const char *name, struct error *error)
{
	if (!name)
		name = "";
	if (!*name && client->chosen)
		return client->chosen;
	/* A ref holds only the start of a very long URL. */
	for (size_t i = 0; i < client->endpoint_count; i++)
		if (strncmp(backend_name(client->endpoints[i]), name, REF_ENDPOINT_SIZE - 1) == 0)
			return client->endpoints[i];
	report_unknown_endpoint(client, name, error);
	return NULL;
}

size_t client_endpoint_count(const struct client *client)
{
	return client->endpoint_count;
}

struct backend *client_endpoint_at(const struct client *client, size_t index)
{
	return client->endpoints[index];
}

void client_listen(struct client *client, struct change_listener *listener)
{
	list_append(&client->listeners, &listener->link);
}

void client_announce_change(struct client *client, const struct sandbox_ref *sandbox)
{
	LIST_FOR_EACH (struct change_listener, listener, &client->listeners, link)
		listener->sandbox_changed(listener, sandbox);
}

void client_note_started(struct client *client, const struct job_ref *job, const char *writer)
{
	struct started_job *started = &client->started[client->next_started++ % STARTED_JOBS_KEPT];
	*started = (struct started_job){.job = *job, .at_ms = loop_now(client->loop)};
	snprintf(started->start_note.writer, WRITER_SIZE, "%s", writer ? writer : "");
}

struct start_note client_claim_started(struct client *client, const struct job_ref *job)
{
	for (size_t i = 0; i < STARTED_JOBS_KEPT; i++) {
		struct started_job *started = &client->started[i];
		if (started->at_ms && job_ref_equals(&started->job, job)) {
			started->start_note.unseen =
				loop_now(client->loop) - started->at_ms <= JUST_STARTED_MS;
			started->at_ms = 0;
			return started->start_note;
		}
	}
	return (struct start_note){0};
}
