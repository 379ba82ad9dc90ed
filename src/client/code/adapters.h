/* The texts of the files in adapters/, which run in the sandbox. The build defines them. */
#pragma once

extern const char adapter_launch_sh[], adapter_relay_sh[];
extern const char adapter_host_py[], adapter_kernel_py[];
extern const char adapter_host_cjs[], adapter_kernel_cjs[];

/* The start of an argv. Texts travel in variables, so that a list of jobs shows a short command. */
#define ADAPTER_COMMAND "sh", "-c", "eval \"$DUNEMUX_SCRIPT\""
