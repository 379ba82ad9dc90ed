#include "cli/prompt.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <termios.h>
#include <unistd.h>

#include "base/buffer.h"
#include "cli/output.h"
#include "store/secret.h"

bool prompt_possible(void)
{
	return isatty(STDIN_FILENO) && isatty(STDERR_FILENO);
}

static bool is_yes(struct span answer)
{
	return (answer.length == 1 || answer.length == 3) &&
	       strncasecmp(answer.data, "yes", answer.length) == 0;
}

char *prompt_line(const char *question, struct error *error)
{
	if (!prompt_possible()) {
		error_set(error, ERROR_CANCELLED,
		          "nothing was changed: there is no terminal to ask on");
		error_advise(error, "to go ahead, add --yes");
		return NULL;
	}
	output_text(stderr, EMPHASIS_STRONG, question);
	fputc(' ', stderr);
	fflush(stderr);

	char *line = NULL, *answer = NULL;
	size_t size = 0;
	if (getline(&line, &size, stdin) > 0) {
		struct span trimmed = span_trim(span_of(line));
		answer = xstrndup(trimmed.data, trimmed.length);
	} else {
		fputc('\n', stderr);
		error_set(error, ERROR_CANCELLED, "nothing was changed");
	}
	free(line);
	return answer;
}

int prompt_letter(const char *question, const char *letters, struct error *error)
{
	struct buffer full = {0};
	buffer_printf(&full, "%s [%c", question, toupper(letters[0]));
	for (const char *letter = letters + 1; *letter; letter++)
		buffer_printf(&full, "/%c", *letter);
	buffer_append_byte(&full, ']');
	const char *found = NULL;
	for (char *answer; !found && (answer = prompt_line(buffer_text(&full), error));
	     free(answer))
		found = answer[0] ? strchr(letters, tolower((unsigned char)answer[0])) : letters;
	buffer_finish(&full);
	return found ? (int)(found - letters) : -1;
}

bool prompt_confirm(const char *question, struct error *error)
{
	char *full = xasprintf("%s [y/N]", question), *answer = prompt_line(full, error);
	bool agreed = answer && (is_yes(span_of(answer)) ||
	                         error_set(error, ERROR_CANCELLED, "nothing was changed"));
	free(answer);
	free(full);
	return agreed;
}

static int open_terminal(void)
{
	return open("/dev/tty", O_RDWR | O_CLOEXEC);
}

bool prompt_secret_possible(void)
{
	int terminal = isatty(STDERR_FILENO) ? open_terminal() : -1;
	if (terminal >= 0)
		close(terminal);
	return terminal >= 0;
}

/* Ctrl-C ends the line instead of the process, so that the echo is always turned on again. */
static struct termios line_modes(struct termios modes, bool shown)
{
	modes.c_lflag = (modes.c_lflag | ICANON) & ~(tcflag_t)(ECHO | ECHONL | ISIG);
	modes.c_lflag |= shown ? ECHO : 0;
	modes.c_iflag |= ICRNL;
	modes.c_cc[VEOL] = modes.c_cc[VINTR];
	return modes;
}

/* The loop's signal handlers restart a read, but nothing restarts a poll. */
static bool read_line(int terminal, char *line)
{
	if (poll(&(struct pollfd){.fd = terminal, .events = POLLIN}, 1, -1) < 0)
		return false;
	ssize_t length = read(terminal, line, SECRET_MAX_SIZE);
	if (length <= 0 || line[length - 1] != '\n')
		return false;
	line[length - 1] = '\0';
	return true;
}

static char *ask_for_line(const char *question, bool shown, struct error *error)
{
	int terminal = open_terminal();
	struct termios modes;
	if (terminal < 0 || tcgetattr(terminal, &modes) != 0) {
		error_set_errno(error, errno, "cannot ask on the terminal");
		if (terminal >= 0)
			close(terminal);
		return NULL;
	}
	struct termios asking = line_modes(modes, shown);
	tcsetattr(terminal, TCSAFLUSH, &asking);
	output_text(stderr, EMPHASIS_STRONG, question);
	fputs(": ", stderr);
	fflush(stderr);

	char *line = secret_allocate(SECRET_MAX_SIZE);
	bool answered = read_line(terminal, line);
	tcsetattr(terminal, TCSAFLUSH, &modes);
	close(terminal);
	if (!shown || !answered)
		fputc('\n', stderr);
	if (answered)
		return line;
	secret_free(line);
	error_set(error, ERROR_CANCELLED, "cancelled");
	return NULL;
}

struct span prompt_read_piped(struct error *error)
{
	/* One byte past the limit, so that too long a key is refused and not cut. */
	char *pasted = secret_allocate(SECRET_MAX_SIZE + 1);
	size_t length = 0;
	ssize_t count;
	while ((count = read(STDIN_FILENO, pasted + length, SECRET_MAX_SIZE + 1 - length)) > 0)
		length += (size_t)count;
	if (count == 0)
		return (struct span){pasted, length};
	error_set_errno(error, errno, "cannot read the key from standard input");
	secret_free(pasted);
	return (struct span){0};
}

char *prompt_secret(const char *question, struct error *error)
{
	return ask_for_line(question, false, error);
}

char *prompt_visible(const char *question, struct error *error)
{
	return ask_for_line(question, true, error);
}
