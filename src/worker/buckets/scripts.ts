// The shell scripts that mount a bucket in a container, and what their statuses mean.

import { GATEWAY_HOST } from "./gateway";
import type { Mount } from "./mount";

export interface MountScript {
  text: string;
  failures: Record<number, string>;
}

/** What each of these scripts takes: the path, the source as s3fs writes it, and its options. */
export function argumentsFor({ path, bucket, prefix, label, readOnly }: Mount): string[] {
  const options = [
    `url=http://${GATEWAY_HOST}/${label}`,
    // By this name the agent keeps backups and deletions out of it.
    "fsname=dunemux-bucket",
    "use_path_request_style,allow_other,stat_cache_expire=10,readwrite_timeout=30",
    readOnly ? "ro" : "rw",
  ];
  return [path, prefix ? `${bucket}:${prefix}` : bucket, options.join(",")];
}

/** The gateway's name must resolve, so it undoes PREPARE's edit. s3fs insists on having keys. */
export const MOUNT: MountScript = {
  text: `
command -v s3fs || exit 3
mkdir -p "$1" && [ "$(cd "$1" && pwd -P)" = "$1" ] && [ -z "$(ls -A "$1")" ] || exit 4
text=$(sed 's/^#dunemux: no network# //' /etc/resolv.conf) && printf '%s\\n' "$text" >/etc/resolv.conf
AWSACCESSKEYID=none AWSSECRETACCESSKEY=none AWS_ACCESS_KEY_ID=none AWS_SECRET_ACCESS_KEY=none \\
  s3fs "$2" "$1" -o "$3" || exit 5
ls -f "$1" | head -n 1 && grep -qF "dunemux-bucket $1 " /proc/mounts || { umount -l "$1"; exit 5; }
`,
  failures: {
    3: "its image has no s3fs; add that package to the Dockerfile",
    4: "that is not a new or empty folder, or has a link on the way to it",
    5: "s3fs failed",
  },
};

/** s3fs has sent a file by the time that it is closed, and one that is open makes this fail. */
export const UNMOUNT: MountScript = {
  text: `! grep -qF "dunemux-bucket $1 " /proc/mounts || umount "$1" || exit 3`,
  failures: { 3: "it is in use; end what has a file or its current folder there" },
};

/** Sends the files that are still open. */
export const FLUSH: MountScript = {
  text: `
status=0
for link in /proc/[0-9]*/fd/*; do
  case $(readlink "$link") in "$1"/*) sync "$link" || [ ! -e "$link" ] || status=3 ;; esac
done
exit $status
`,
  failures: { 3: "a file that was open could not be sent" },
};
