/* Scripts that send signals, for bridges have no route that does. $1 is a signal, $2 a pid.
 */
#pragma once

/* After the program's name in /proc/PID/stat: state, parent, group, session, tty, foreground. */
#define SIGNAL_FOREGROUND_SCRIPT \
	"signal=$1 pid=$2\n" \
	"line=$(cat \"/proc/$pid/stat\" 2>/dev/null) || fail $NOT_FOUND 'its program has ended'\n" \
	"set -- ${line##*) }\n" \
	"if [ \"$6\" -gt 1 ]; then kill \"-$signal\" \"-$6\"; else kill \"-$signal\" \"$pid\"; fi"

#define SIGNAL_PID_SCRIPT \
	"[ -d \"/proc/$2\" ] || fail $NOT_FOUND \"there is no process $2 in the sandbox\"\n" \
	"kill \"-$1\" \"$2\""

/* Its first program led the session, so the session has that pid as its id. Always SIGKILL. */
#define KILL_SESSION_SCRIPT \
	"session=$2\n" \
	"for process in /proc/[0-9]*; do\n" \
	"  { read -r line <\"$process/stat\"; } 2>/dev/null || continue\n" \
	"  set -- ${line##*) }\n" \
	"  [ \"$4\" != \"$session\" ] || kill -9 \"${process#/proc/}\" 2>/dev/null\n" \
	"done\n" \
	"true"
