#include "tty/device/ask.h"

#include <poll.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "base/files.h"

enum {
	REPLY_TIMEOUT_MS = 1500,
	MAX_REPLY_SIZE = 1024,
};

static bool ends_with_attributes(const struct buffer *replies)
{
	const char *last = strrchr(buffer_text(replies), '\033');
	return last && last[1] == '[' && replies->data[replies->length - 1] == 'c';
}

void tty_ask(const char *questions, struct buffer *replies)
{
	struct termios modes;
	pid_t foreground = tcgetpgrp(STDIN_FILENO);
	if ((foreground > 0 && foreground != getpgrp()) || tcgetattr(STDIN_FILENO, &modes) != 0)
		return;
	struct termios raw = modes;
	cfmakeraw(&raw);
	tcsetattr(STDIN_FILENO, TCSANOW, &raw);
	write_all(STDOUT_FILENO, span_of(questions));
	write_all(STDOUT_FILENO, span_of("\033[c"));
	struct pollfd readable = {.fd = STDIN_FILENO, .events = POLLIN};
	for (char byte; !ends_with_attributes(replies) && replies->length < MAX_REPLY_SIZE &&
	                poll(&readable, 1, REPLY_TIMEOUT_MS) > 0 &&
	                read(STDIN_FILENO, &byte, 1) == 1;)
		buffer_append_byte(replies, byte);
	tcsetattr(STDIN_FILENO, TCSANOW, &modes);
}
