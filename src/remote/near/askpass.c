#include "remote/near/askpass.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "loop/loop.h"
#include "remote/near/connector.h"
#include "remote/near/message_socket.h"
#include "remote/service.h"

struct askpass {
	struct scope *scope;
	bool answered;
};

bool askpass_is(const char *program)
{
	return text_equals(strrchr(program, '.'), ASKPASS_SUFFIX);
}

static void on_answer(void *context, const json_t *message)
{
	struct askpass *askpass = context;
	const char *answer = json_get_string(message, "answer");
	askpass->answered = answer && printf("%s\n", answer) > 0;
	loop_stop(scope_loop(askpass->scope));
	scope_destroy(askpass->scope);
}

bool askpass_run(const char *program, const char *text)
{
	char *path = xstrndup(program, strlen(program) - strlen(ASKPASS_SUFFIX));
	int fd = service_connect(path);
	free(path);
	if (fd < 0)
		return false;
	struct loop *loop = loop_create();
	struct askpass askpass = {scope_create(loop_scope(loop))};
	message_socket_send(message_socket_create(askpass.scope, fd, on_answer, &askpass),
	                    json_pack("{so ss*}", "text", json_lossy_string(text), "hint",
	                              getenv("SSH_ASKPASS_PROMPT")));
	loop_run(loop);
	loop_destroy(loop);
	return askpass.answered;
}
