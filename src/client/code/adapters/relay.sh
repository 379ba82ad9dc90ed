# shellcheck shell=sh
# Hands one request to a context, and prints the reply. Arguments: the context's name and token.
# The request is in several variables, since Linux limits each to 128 KiB.
tries=0
until [ -p "/tmp/dunemux-context-$2/requests" ]; do
	[ "$((tries += 1))" -lt 1500 ] || exit
	sleep 0.02
done
cd "/tmp/dunemux-context-$2" || exit
[ ! -e replaces ] || { rm replaces && echo replaces >&2; }
printf %s "$DUNEMUX_PART0" "$DUNEMUX_PART1" "$DUNEMUX_PART2" "$DUNEMUX_PART3" "$DUNEMUX_PART4" \
	"$DUNEMUX_PART5" >$$.request &&
	mkfifo $$.reply && echo $$ >requests && exec cat $$.reply
