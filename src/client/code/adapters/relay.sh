# shellcheck shell=sh
# Hands one request to a context, and prints the reply. Arguments: the context's name and token.
# The request is in a variable or, if it is long, in a file.
tries=0
until [ -p "/tmp/dunemux-context-$2/requests" ]; do
	[ "$((tries += 1))" -lt 1500 ] || exit
	sleep 0.02
done
cd "/tmp/dunemux-context-$2" || exit
[ ! -e replaces ] || { rm replaces && echo replaces >&2; }
if [ "$DUNEMUX_REQUEST_FILE" ]; then
	mv "$DUNEMUX_REQUEST_FILE" $$.request
else
	printf %s "$DUNEMUX_REQUEST" >$$.request
fi &&
	mkfifo $$.reply && echo $$ >requests && exec cat $$.reply
