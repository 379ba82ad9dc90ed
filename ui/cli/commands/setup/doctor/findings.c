#include "cli/commands/setup/doctor/findings.h"

#include <stdlib.h>

#include "cli/output.h"

static const struct {
	const char *name, *label;
	enum emphasis emphasis;
} verdicts[] = {
	[VERDICT_OK] = {"ok", "  ok    ", EMPHASIS_GOOD},
	[VERDICT_NOTE] = {"note", "  note  ", EMPHASIS_WARNING},
	[VERDICT_FAILED] = {"failed", "  FAIL  ", EMPHASIS_BAD},
};

static void print(struct findings *findings, enum verdict verdict, const char *text,
                  const char *remedy)
{
	if (findings->printed_section != findings->section) {
		output_text(stdout, EMPHASIS_STRONG, findings->section);
		putchar('\n');
		findings->printed_section = findings->section;
	}
	output_text(stdout, verdicts[verdict].emphasis, verdicts[verdict].label);
	output_line("%s", text);
	if (remedy && *remedy)
		output_line("        %s", remedy);
	fflush(stdout);
}

void findings_add(struct findings *findings, enum verdict verdict, const char *remedy,
                  const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = xvasprintf(format, arguments);
	va_end(arguments);
	findings->failures += verdict == VERDICT_FAILED;
	if (findings->json)
		json_array_append_new(findings->json, json_pack("{s:s, s:s, s:o, s:o}", "section",
		                                                findings->section, "verdict",
		                                                verdicts[verdict].name, "text",
		                                                output_json_text(text), "remedy",
		                                                output_json_text(remedy)));
	else
		print(findings, verdict, text, remedy);
	free(text);
}

void findings_add_error(struct findings *findings, enum verdict verdict, const struct error *error)
{
	findings_add(findings, verdict, error->next_step, "%s", error->cause);
}
