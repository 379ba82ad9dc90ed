/* The script behind backend_watch_size. $1 is the session's pid, and $2 seconds to last. */
#pragma once

#define WATCH_SIZE_SCRIPT \
	"need stty; last= turns=0\n" \
	"while [ $((turns += 1)) -le \"$2\" ]; do\n" \
	"  size=$(stty size <\"/proc/$1/fd/0\" || stty size <\"/proc/$1/fd/2\") 2>/dev/null ||\n" \
	"    fail $NOT_FOUND 'the size of the terminal cannot be read'\n" \
	"  [ \"$size\" = \"$last\" ] || echo \"$size\"\n" \
	"  last=$size; sleep 1\n" \
	"done"
