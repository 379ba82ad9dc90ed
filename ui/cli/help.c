#include "cli/help.h"

#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/output.h"

enum {
	NAME_WIDTH = 18,
	FLAG_WIDTH = 24,
};

static void print_heading(const char *heading)
{
	putchar('\n');
	output_text(stdout, EMPHASIS_STRONG, heading);
	putchar('\n');
}

static char *flag_usage(const struct flag *flag)
{
	const char letter[] = {'-', flag->letter, ',', '\0'};
	return xasprintf("  %3s --%s%s%s", flag->letter ? letter : "", flag->name,
	                 flag->value ? " " : "", flag->value ? flag->value : "");
}

/* A very long flag has its help on the next line, or it would push all of it past the margin. */
static void print_flags(const char *heading, const struct flag *flags)
{
	print_heading(heading);
	size_t width = 0;
	for (const struct flag *flag = flags; flag->name; flag++) {
		char *usage = flag_usage(flag);
		if (strlen(usage) > width && strlen(usage) <= FLAG_WIDTH)
			width = strlen(usage);
		free(usage);
	}
	for (const struct flag *flag = flags; flag->name; flag++) {
		char *usage = flag_usage(flag);
		bool fits = strlen(usage) <= width;
		if (!fits)
			puts(usage);
		printf("%-*s  %s\n", (int)width, fits ? usage : "", flag->help);
		free(usage);
	}
}

static void print_summary(const struct command *command)
{
	printf("  %-*s  %s\n", NAME_WIDTH, command->name, command->summary);
}

static void print_overview(void)
{
	printf("Usage: dunemux [FLAGS] [COMMAND]\n\n%s\n\n%s", command_default.summary,
	       command_default.details);
	for (const struct command *const *command = commands; *command; command++) {
		if (commands_heading(*command))
			print_heading(commands_heading(*command));
		print_summary(*command);
	}
	print_flags("Flags, before or after the command:", global_flags);
	puts("\nFor one command: dunemux COMMAND --help");
}

static void print_group(const char *group)
{
	printf("Usage: dunemux %s COMMAND\n", group);
	print_heading("Commands:");
	for (const struct command *const *command = commands; *command; command++)
		if (command_name_in_group(*command, group))
			print_summary(*command);
	printf("\nFor one command: dunemux %s COMMAND --help\n", group);
}

static void print_command(const struct command *command)
{
	printf("Usage: dunemux %s%s%s%s\n\n%s.\n", command->name, command->flags ? " [FLAGS]" : "",
	       command->operands ? " " : "", command->operands ? command->operands : "",
	       command->summary);
	if (command->details)
		printf("\n%s", command->details);
	if (command->flags)
		print_flags("Flags:", command->flags);
	puts("\nFor the flags that every command takes: dunemux --help");
}

void help_print(const struct arguments *arguments)
{
	if (arguments->command)
		print_command(arguments->command);
	else if (arguments->group)
		print_group(arguments->group);
	else
		print_overview();
}
