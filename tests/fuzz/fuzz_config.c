/* The config file. */
#include "harness.h"
#include "store/config.h"

void fuzz(struct span input)
{
	struct config *config = config_parse("config", input);
	for (size_t i = 0; i < config->problem_count; i++) {
		CHECK(is_printable(config->problems[i].text));
		CHECK(i == 0 || config->problems[i - 1].line <= config->problems[i].line);
	}
	CHECK(config->scrollback >= 0);
	config_destroy(config);
}
