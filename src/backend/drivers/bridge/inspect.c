/* A bridge's processes, from a script that sends what /proc says, one marked line at a time. */
#include <stdlib.h>
#include <string.h>

#include "backend/drivers/bridge/driver.h"
#include "backend/drivers/bridge/script.h"
#include "backend/wire/sandbox_api.h"
#include "base/units.h"
#include "proto/proc_text.h"

enum {
	REPORT_LIMIT = 16 * 1024 * 1024,
	USUAL_PAGE_SIZE = 4096,
	LARGEST_PAGE_SIZE = 1024 * 1024,
};

static const char process_list_script[] =
	"need sed tr head ls\n"
	"echo \"M $(getconf PAGESIZE 2>/dev/null)\"\n"
	"sockets=$(sed -n 's/^\\(.* 0A .*\\)/L \\1/p' /proc/net/tcp /proc/net/tcp6 2>/dev/null)\n"
	"printf '%s\\n' \"$sockets\"\n"
	"for process in /proc/[0-9]*; do\n"
	"  stat=$(tr '\\n' ' ' <$process/stat) || continue\n"
	"  case \"${stat##*) }\" in ?\" $$ \"*) continue;; esac\n"
	"  [ $process != /proc/$$ ] || continue\n"
	"  printf 'C %s\\nP %s\\n' \"$(head -c 512 $process/cmdline | tr '\\0\\n' '  ')\" "
	"\"$stat\"\n"
	"  [ -n \"$sockets\" ] || continue\n"
	"  links=$(ls -l $process/fd) || echo X\n"
	"  printf '%s\\n' \"$links\" | sed -n 's/.* -> \\(socket:.*\\)/S \\1/p'\n"
	"done 2>/dev/null\n"
	"read -r uptime </proc/uptime; echo \"U $uptime\"";

struct report {
	struct process_list list;
	struct listening_sockets sockets;
	uint64_t page_size;
	const char *command; /* of the process that comes next */
	int pid;             /* of the last one */
	bool met_closed_process;
};

static void read_line(struct report *report, char mark, const char *text)
{
	struct process_info process;
	uint64_t number;
	if (mark == 'M' && parse_number(span_of(text), LARGEST_PAGE_SIZE, &number) && number > 0) {
		report->page_size = number;
	} else if (mark == 'L') {
		listening_sockets_add_line(&report->sockets, text);
	} else if (mark == 'C') {
		report->command = text;
	} else if (mark == 'P' && proc_text_parse_stat(text, report->page_size, &process)) {
		process_list_add_process(&report->list, &process, span_of(report->command));
		report->pid = process.pid;
	} else if (mark == 'S') {
		int port = listening_sockets_claim(&report->sockets, text);
		if (port > 0)
			process_list_add_port(&report->list, (struct port_info){port, report->pid});
	} else if (mark == 'X') {
		report->met_closed_process = true;
	} else if (mark == 'U') {
		report->list.clock_ms = proc_text_parse_uptime(text);
	}
}

static void on_report(struct call *call, struct span output)
{
	struct report report = {.page_size = USUAL_PAGE_SIZE, .command = ""};
	char *text = xstrndup(output.data, output.length), *rest = text;
	for (const char *line; (line = strsep(&rest, "\n"));)
		read_line(&report, line[0], span_after(span_of(line), strlen("P ")).data);
	if (report.met_closed_process)
		listening_sockets_add_unclaimed(&report.sockets, &report.list);
	process_list_sort(&report.list);
	call_return_process_list(call, &report.list);
	process_list_finish(&report.list);
	listening_sockets_finish(&report.sockets);
	free(text);
}

static void run_process_list_script(struct call *call)
{
	static const struct script_request request = {.script = process_list_script,
	                                              .bulk_limit = REPORT_LIMIT};

	script_run(call, &request, on_report);
}

static void list_processes(struct call *call, enum process_list_extent extent)
{
	api_require_running(call, run_process_list_script);
}

const struct inspect_operations bridge_inspect_operations = {list_processes};
