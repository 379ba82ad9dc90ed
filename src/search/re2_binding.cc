extern "C" {
#include "search/re2_binding.h"
}

#include <cstdio>
#include <re2/re2.h>

struct re2_regex : RE2 {
	using RE2::RE2;
};

re2_regex *re2_compile(const char *source, bool ignore_case, char *reason, size_t size)
{
	RE2::Options options(RE2::Quiet);
	options.set_longest_match(true);
	options.set_never_capture(true);
	options.set_case_sensitive(!ignore_case);
	auto *regex = new re2_regex(source, options);
	if (regex->ok())
		return regex;
	snprintf(reason, size, "%s", regex->error().c_str());
	delete regex;
	return nullptr;
}

void re2_free(re2_regex *regex)
{
	delete regex;
}

bool re2_find(const re2_regex *regex, const char *text, size_t length, size_t *start, size_t *end)
{
	re2::StringPiece match;
	if (!regex->Match(re2::StringPiece(text, length), *start, length, RE2::UNANCHORED, &match,
	                  1))
		return false;
	*start = match.data() - text;
	*end = *start + match.size();
	return true;
}
