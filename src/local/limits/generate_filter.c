/*
 * Run by the build: prints the seccomp filters that launch/guards.c uses, as C, for the
 * architecture that its argument names. A start then only hands them to the kernel.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/socket.h>
#include <sys/stat.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum {
	/* From here on, every architecture gives a call the same number. */
	FIRST_SHARED_NUMBER = 424,
	/* Above this are the private calls of ARM, and x32, which libseccomp's part refuses. */
	LAST_SHARED_NUMBER = 1023,
	/* The sizes of the two forms of the attribute security.capability. */
	CAPABILITY_V2_SIZE = 20,
	CAPABILITY_V3_SIZE = 24,
};

/* What Docker and Podman refuse, less namespaces, mounts, debugging and NUMA placement. */
static const char forbidden[] =
	"acct add_key bdflush bpf clock_settime clock_settime64 create_module delete_module "
	"fanotify_init finit_module get_kernel_syms init_module ioperm iopl kexec_file_load "
	"kexec_load keyctl lookup_dcookie migrate_pages move_pages nfsservctl open_by_handle_at "
	"pciconfig_iobase pciconfig_read pciconfig_write perf_event_open query_module quotactl "
	"quotactl_fd reboot request_key settimeofday stime swapoff swapon _sysctl sysfs syslog "
	"uselib userfaultfd ustat vhangup vm86 vm86old";
/* These seem absent, so that programs fall back on older calls. */
static const char absent[] = "io_uring_setup io_uring_enter io_uring_register";

static void check(int result, const char *what)
{
	if (result >= 0)
		return;
	fprintf(stderr, "cannot make the seccomp filter: %s: %s\n", what, strerror(-result));
	exit(EXIT_FAILURE);
}

/* A call that libseccomp does not know is newer than its table, and so refused by print_filter. */
static void refuse(scmp_filter_ctx filter, const char *name, int failure, unsigned count,
                   const struct scmp_arg_cmp *conditions)
{
	int number = seccomp_syscall_resolve_name(name);
	if (number != __NR_SCMP_ERROR)
		check(seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(failure), number, count,
		                             conditions),
		      name);
}

static void refuse_all(scmp_filter_ctx filter, const char *names, int failure)
{
	char name[32];
	for (int length; sscanf(names, "%31s%n", name, &length) == 1; names += length)
		refuse(filter, name, failure, 0, NULL);
}

/* The kernel ignores the upper half of an int, so every mask here lies within the lower. */
static struct scmp_arg_cmp masked(unsigned argument, uint32_t mask, uint32_t value)
{
	return SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, mask, value);
}

static void add_common_rules(scmp_filter_ctx filter)
{
	refuse_all(filter, forbidden, EPERM);
	refuse_all(filter, absent, ENOSYS);
	/* No network namespace confines a vsock, and AF_ALG leads into the kernel's ciphers. */
	const struct scmp_arg_cmp families[] = {masked(0, UINT32_MAX, AF_VSOCK),
	                                        masked(0, UINT32_MAX, AF_ALG)};
	for (size_t i = 0; i < COUNT_OF(families); i++)
		refuse(filter, "socket", EAFNOSUPPORT, 1, &families[i]);
	/* A value with every bit set only asks, which the top bit tells apart. */
	const struct scmp_arg_cmp personalities[] = {
		masked(0, 1U << 31 | READ_IMPLIES_EXEC, READ_IMPLIES_EXEC),
		masked(0, 1U << 31 | MMAP_PAGE_ZERO, MMAP_PAGE_ZERO),
	};
	for (size_t i = 0; i < COUNT_OF(personalities); i++)
		refuse(filter, "personality", EPERM, 1, &personalities[i]);
}

static void refuse_mode_bit(scmp_filter_ctx filter, uint32_t bit)
{
	static const struct {
		const char *name;
		unsigned mode; /* which argument it is */
		bool opens;    /* then the one before it says whether a file is made */
	} calls[] = {
		{"chmod", 1}, {"fchmod", 1},  {"fchmodat", 2},   {"fchmodat2", 2},    {"creat", 1},
		{"mknod", 1}, {"mknodat", 2}, {"open", 2, true}, {"openat", 3, true},
	};
	static const uint32_t creating[] = {O_CREAT, O_TMPFILE & ~O_DIRECTORY};
	for (size_t i = 0; i < COUNT_OF(calls); i++) {
		struct scmp_arg_cmp conditions[2] = {masked(calls[i].mode, bit, bit)};
		if (!calls[i].opens)
			refuse(filter, calls[i].name, EPERM, 1, conditions);
		for (size_t j = 0; calls[i].opens && j < COUNT_OF(creating); j++) {
			conditions[1] = masked(calls[i].mode - 1, creating[j], creating[j]);
			refuse(filter, calls[i].name, EPERM, 2, conditions);
		}
	}
}

/*
 * openat2 keeps its mode in memory, where a filter cannot look, and bubblewrap needs that call.
 * What it can make is empty: the kernel takes the bits away when the file gets a byte or a length.
 */
static void add_root_rules(scmp_filter_ctx filter)
{
	refuse_mode_bit(filter, S_ISUID);
	refuse_mode_bit(filter, S_ISGID);
	/* Capabilities that are given to a file in a nested namespace would count outside too. */
	refuse_all(filter, "setxattrat", ENOSYS);
	static const char *const setters[] = {"setxattr", "lsetxattr", "fsetxattr"};
	const struct scmp_arg_cmp sizes[] = {masked(3, UINT32_MAX, CAPABILITY_V2_SIZE),
	                                     masked(3, UINT32_MAX, CAPABILITY_V3_SIZE)};
	for (size_t i = 0; i < COUNT_OF(setters); i++)
		for (size_t j = 0; j < COUNT_OF(sizes); j++)
			refuse(filter, setters[i], EOPNOTSUPP, 1, &sizes[j]);
}

/* An overlay takes its layers as options, and would copy a setuid file of /usr with its mode. */
static void add_strict_root_rules(scmp_filter_ctx filter)
{
	add_root_rules(filter);
	refuse_all(filter, "fsopen", ENOSYS);
	refuse(filter, "mount", EPERM, 1, &SCMP_CMP(4, SCMP_CMP_NE, 0));
}

static void choose_architectures(scmp_filter_ctx filter, const char *name)
{
	uint32_t wanted = seccomp_arch_resolve_name(name);
	if (wanted != seccomp_arch_native()) {
		check(wanted ? seccomp_arch_add(filter, wanted) : -EINVAL, name);
		check(seccomp_arch_remove(filter, SCMP_ARCH_NATIVE), name);
	}
	if (wanted == SCMP_ARCH_X86_64 || wanted == SCMP_ARCH_AARCH64)
		check(seccomp_arch_add(filter,
		                       wanted == SCMP_ARCH_X86_64 ? SCMP_ARCH_X86 : SCMP_ARCH_ARM),
		      name);
}

static uint32_t newest_known_call(void)
{
	for (int number = LAST_SHARED_NUMBER; number >= FIRST_SHARED_NUMBER; number--) {
		char *name = seccomp_syscall_resolve_num_arch(SCMP_ARCH_AARCH64, number);
		bool known = name != NULL;
		free(name);
		if (known)
			return (uint32_t)number;
	}
	return FIRST_SHARED_NUMBER - 1;
}

static void print_instruction(struct sock_filter step)
{
	printf("\t{%#x, %u, %u, %#x},\n", step.code, step.jt, step.jf, step.k);
}

static void print_filter(const char *name, const char *architecture,
                         void (*add_rules)(scmp_filter_ctx))
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	FILE *program = tmpfile();
	check(filter && program ? 0 : -ENOMEM, name);
	check(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS)), name);
	choose_architectures(filter, architecture);
	add_common_rules(filter);
	if (add_rules)
		add_rules(filter);
	check(seccomp_export_bpf(filter, fileno(program)), name);
	seccomp_release(filter);

	/* libseccomp has no rule for "every call newer than those I know", so this comes first. */
	const struct sock_filter refuse_newer[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, newest_known_call(), 0, 2),
		BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, LAST_SHARED_NUMBER, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SCMP_ACT_ERRNO(ENOSYS)),
	};
	printf("static const struct sock_filter %s[] = {\n", name);
	for (size_t i = 0; i < COUNT_OF(refuse_newer); i++)
		print_instruction(refuse_newer[i]);
	rewind(program);
	for (struct sock_filter step; fread(&step, sizeof(step), 1, program) == 1;)
		print_instruction(step);
	fclose(program);
	puts("};");
}

int main(int argc, char **argv)
{
	check(argc == 2 ? 0 : -EINVAL, "name one architecture");
	print_filter("user_filter", argv[1], NULL);
	print_filter("root_filter", argv[1], add_root_rules);
	print_filter("strict_root_filter", argv[1], add_strict_root_rules);
	return fflush(stdout) != 0;
}
