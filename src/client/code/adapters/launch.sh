# shellcheck shell=sh
# Starts a context's adapter. Arguments: the context's name, its language, and its token.
folder=/tmp/dunemux-context-$3
# A file for each name that was used tells of an earlier context when no list of jobs does.
used=${XDG_CACHE_HOME:-$HOME/.cache}/dunemux/contexts
case $2 in
python) programs='python3 python' suffix=py ;;
javascript) programs='node bun deno' suffix=cjs ;;
*) programs='bun deno node' suffix=cjs ;;
esac
for program in $programs; do
	command -v "$program" >/dev/null || continue
	mkdir -m 700 "$folder" || exit 126
	[ ! -e "$used/$1" ] || : >"$folder/replaces"
	{ mkdir -p "$used" && true >"$used/$1"; } 2>/dev/null
	printf %s "$DUNEMUX_HOST" >"$folder/host.$suffix" &&
		printf %s "$DUNEMUX_KERNEL" >"$folder/kernel.$suffix" &&
		mkfifo "$folder/requests" || exit 126
	unset DUNEMUX_HOST DUNEMUX_KERNEL DUNEMUX_SCRIPT
	[ "$program" != deno ] || exec deno run --allow-all "$folder/host.$suffix" "$2"
	# shellcheck disable=SC2093
	exec "$program" "$folder/host.$suffix" "$2"
done
echo "none of these is installed: $programs"
exit 127
