#include "cli/help.h"

#include "cli/commands.h"
#include "cli/table.h"

enum {
	NAME_WIDTH = 13
};

static void print_heading(const char *heading)
{
	putchar('\n');
	output_text(stdout, EMPHASIS_STRONG, heading);
	putchar('\n');
}

static void print_flags(const char *heading, const struct flag *flags)
{
	print_heading(heading);
	struct table table = {.columns = 2};
	for (const struct flag *flag = flags; flag->name; flag++) {
		const char letter[] = {'-', flag->letter, ',', '\0'};
		table_add(&table, EMPHASIS_NONE, "  %3s --%s%s%s", flag->letter ? letter : "",
		          flag->name, flag->value ? " " : "", flag->value ? flag->value : "");
		table_add(&table, EMPHASIS_NONE, "%s", flag->help);
	}
	table_print(&table);
}

static void print_summary(const struct command *command)
{
	printf("  %-*s  %s\n", NAME_WIDTH, command->name, command->summary);
}

static void print_overview(void)
{
	printf("Usage: dunemux [FLAGS] [COMMAND]\n\n%s\n\n%s", command_open.summary,
	       command_open.details);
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
