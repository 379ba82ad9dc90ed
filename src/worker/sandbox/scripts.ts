// The shell scripts that a start runs in the container.

export const RECORDS = "/var/lib/dunemux/records";

/**
 * Arguments: the host name, "offline" or "online", and the name of its folder of records. Any other
 * such folder came with a snapshot of another sandbox.
 *
 * Cloudflare's own host name has 64 characters and does not resolve, which programs such as Python's
 * http.server die of. With no network its name server never answers. A resolver that is given no
 * server asks 127.0.0.1, and fails at once. The edit is undone for a fork that has a network.
 */
export const PREPARE = `
for folder in ${RECORDS}/*; do [ "$folder" = "${RECORDS}/$3" ] || rm -rf "$folder"; done
hostname "$1" || printf %s "$1" >/proc/sys/kernel/hostname
grep -qxF "127.0.0.1 $1" /etc/hosts || printf '\\n127.0.0.1 %s\\n' "$1" >>/etc/hosts
mark='#dunemux: no network# '
if [ "$2" = offline ]; then edit="s/^nameserver/$mark&/"; else edit="s/^$mark//"; fi
text=$(sed "$edit" /etc/resolv.conf) && printf '%s\\n' "$text" >/etc/resolv.conf
`;

/** The main process while its agent is being replaced. Arguments: a marker file, and the command. */
export const AWAIT_AGENT = `until [ -e "$1" ]; do sleep 0.05; done; shift; exec "$@"`;

/** Reads the new agent from stdin. Arguments: its path, its size, and AWAIT_AGENT's marker file. */
export const INSTALL_AGENT = `
set -e
cat >"$1.new"
[ "$(wc -c <"$1.new")" -eq "$2" ]
chmod 755 "$1.new"
mv -f "$1.new" "$1"
mkdir -p "\${3%/*}"
: >"$3"
`;
