// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/lookahead.h"
#include "tools/base/clock.h"
#include "tools/base/message.h"
#include "tools/base/number.h"
#include "tools/cmd/commands.h"
#include "tools/live/proc.h"
#include "tools/perfdata/compress.h"
#include "tools/record/branch_words.h"
#include "tools/record/keeper.h"
#include "tools/record/recorder.h"

#define DEFAULT_FILTER "any,u,save_type"
#define MAX_FREQUENCY  100000
#define MAX_PERIOD     1000000000000ULL

enum {
	OPTION_DEPTH = 256,
	OPTION_DURATION,
	OPTION_MAX_FILES,
	OPTION_MAX_SIZE,
	OPTION_MIN_ENTRIES,
	OPTION_SELF,
	OPTION_SUMMARY,
	OPTION_SWITCH,
	OPTION_SOURCE
};

static const char usage[] =
	"Usage: brtype record [OPTION]... [--] COMMAND...\n"
	"       brtype record [OPTION]... -p PIDS|-t TIDS|-a|-C CPUS|-G CGROUP [COMMAND...]\n"
	"\n"
	"Record the branches of a program, its threads and its children. With a target,\n"
	"record that until it ends, COMMAND ends or you press Ctrl-C.\n"
	"\n"
	"  -p, --pid PIDS              running processes, with commas between them\n"
	"  -t, --tid TIDS              only these threads\n"
	"  -a, --all-cpus              every task of the machine\n"
	"  -C, --cpu CPUS              the same on some CPUs, such as 0,2-3\n"
	"  -G, --cgroup NAME           the same for the tasks of one cgroup\n"
	"      --self PID              as -p, for brtype_start() of libbrtype\n"
	"\n"
	"  -j, --branch-filter WORDS   default " DEFAULT_FILTER "; the kinds are any,\n"
	"                              any_call, call, ind_call, any_ret, cond, ind_jmp;\n"
	"                              k adds the kernel's branches\n"
	"  -b, --branch-any            the same as -j any\n"
	"  -g                          add call chains\n"
	"  -F, --freq HZ               samples for each second of CPU time\n"
	"  -c, --count N               a sample every N nanoseconds of CPU time, or N\n"
	"                              cycles for stacks that the hardware observes\n"
	"      --depth N               most entries in a sample, up to 2680, or\n"
	"                              256 with the module\n"
	"      --source NAME           auto (default), hardware, module, preload or\n"
	"                              ptrace\n"
	"  -D, --delay MS              leave out the first milliseconds\n"
	"      --duration SECONDS      then record for so long at most\n"
	"\n"
	"  -o, --output FILE           default perf.data; - for standard output\n"
	"  -z, --compression-level[=N] compress with zstd, at level 1 or N\n"
	"      --max-size SIZE         end the recording at this size, such as 500M\n"
	"      --switch-output[=WHEN]  write FILE.TIMESTAMP, and begin a new file at a\n"
	"                              size, after a time such as 10m, or at SIGUSR2\n"
	"      --switch-max-files N    keep only the newest N of those files\n"
	"      --summary FILE          write the closing line's facts as JSON\n"
	"      --min-entries N         fail if the recording has fewer entries\n"
	"  -N, --no-buildid-cache      keep no copies of the binaries\n"
	"  -q, --quiet                 print only warnings and errors\n"
	"\n"
	"The exit status is the command's, or 1 if it succeeded and recording failed.\n";

static const struct option options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "pid", required_argument, NULL, 'p' },
	{ "tid", required_argument, NULL, 't' },
	{ "all-cpus", no_argument, NULL, 'a' },
	{ "cpu", required_argument, NULL, 'C' },
	{ "cgroup", required_argument, NULL, 'G' },
	{ "branch-filter", required_argument, NULL, 'j' },
	{ "branch-any", no_argument, NULL, 'b' },
	{ "freq", required_argument, NULL, 'F' },
	{ "count", required_argument, NULL, 'c' },
	{ "depth", required_argument, NULL, OPTION_DEPTH },
	{ "self", required_argument, NULL, OPTION_SELF },
	{ "source", required_argument, NULL, OPTION_SOURCE },
	{ "delay", required_argument, NULL, 'D' },
	{ "duration", required_argument, NULL, OPTION_DURATION },
	{ "compression-level", optional_argument, NULL, 'z' },
	{ "max-size", required_argument, NULL, OPTION_MAX_SIZE },
	{ "switch-output", optional_argument, NULL, OPTION_SWITCH },
	{ "switch-max-files", required_argument, NULL, OPTION_MAX_FILES },
	{ "summary", required_argument, NULL, OPTION_SUMMARY },
	{ "min-entries", required_argument, NULL, OPTION_MIN_ENTRIES },
	{ "no-buildid-cache", no_argument, NULL, 'N' },
	{ "quiet", no_argument, NULL, 'q' },
	{ "help", no_argument, NULL, 'h' },
	{},
};

static int refuse(const char *reason)
{
	pr_err("%s; see 'brtype record --help'", reason);
	return -EINVAL;
}

/* perf wants "=" before the rule. No command is named like one, so it may also be the next word. */
static int parse_switch(struct switch_rule *rule, char **argv)
{
	if (optarg)
		return switch_rule__parse(rule, optarg) ?
			       0 :
			       refuse("--switch-output takes a size such as 100M, a time such as 10m, or signal");
	if (argv[optind] && switch_rule__parse(rule, argv[optind]))
		optind++;
	else
		rule->on_signal = true;
	return 0;
}

static int parse_output_option(struct recorder *recorder, int option, char **argv)
{
	struct files *files = &recorder->files;
	u64 number = 1;
	int err;

	switch (option) {
	case 'o':
		files->path = optarg;
		return 0;
	case 'D':
		err = parse_number("-D", optarg, 0, INT_MAX, &number);
		recorder->delay = number * NSEC_PER_MSEC;
		return err;
	case OPTION_DURATION:
		return scan_time(optarg, NSEC_PER_SEC, &recorder->duration) ?
			       0 :
			       refuse("--duration takes seconds, or a time such as 10m");
	case 'z':
		err = optarg ? parse_number("-z", optarg, 0, COMPRESS_MAX_LEVEL, &number) : 0;
		files->contents.compression = (int)number;
		return err;
	case OPTION_MAX_SIZE:
		return scan_size(optarg, &recorder->max_size) ?
			       0 :
			       refuse("--max-size takes a size with B, K, M or G, such as 500M");
	case OPTION_SWITCH:
		return parse_switch(&files->rule, argv);
	case OPTION_MAX_FILES:
		return parse_number("--switch-max-files", optarg, 1, INT_MAX, &files->max_files);
	case OPTION_SUMMARY:
		recorder->summary_path = optarg;
		return 0;
	case OPTION_MIN_ENTRIES:
		return parse_number("--min-entries", optarg, 0, LLONG_MAX, &recorder->min_entries);
	case 'N':
		keeper__turn_off();
		return 0;
	default:
		/* getopt has explained it. */
		return -EINVAL;
	}
}

static int parse_option(struct recorder *recorder, int option, char **argv)
{
	struct record_request *request = &recorder->request;

	switch (option) {
	case OPTION_SELF:
		request->is_self = true;
		recorder->wanted_source = preload_source.name;
		fallthrough;
	case 'p':
	case 't':
		return target__add_ids(&request->target, optarg, option == 't');
	case 'a':
		request->target.system_wide = true;
		return 0;
	case 'C':
		return target__set_cpus(&request->target, optarg);
	case 'G':
		return target__set_cgroup(&request->target, optarg);
	case 'j':
	case 'b':
		if (request->branch_sample_type)
			return refuse("give only one of -b and -j, once");
		return branch_words__parse(option == 'b' ? "any" : optarg,
					   &request->branch_sample_type);
	case 'g':
		request->call_chains = true;
		return 0;
	case 'F':
		return parse_number("-F", optarg, 1, MAX_FREQUENCY, &request->frequency);
	case 'c':
		return parse_number("-c", optarg, 1, MAX_PERIOD, &request->period);
	case OPTION_DEPTH:
		return parse_number("--depth", optarg, 1, BRT_MAX_RECORDED_DEPTH, &request->depth);
	case OPTION_SOURCE:
		return recorder__set_source(recorder, optarg);
	case 'q':
		recorder->quiet = true;
		return 0;
	default:
		return parse_output_option(recorder, option, argv);
	}
}

static bool is_same_output(const char *a, const char *b)
{
	struct stat st_a, st_b;

	if (stat(a, &st_a) || stat(b, &st_b))
		return !strcmp(a, b) || (output__is_stdout(a) && output__is_stdout(b));
	return st_a.st_dev == st_b.st_dev && st_a.st_ino == st_b.st_ino && !S_ISCHR(st_a.st_mode);
}

static int check_request(struct recorder *recorder, char **command)
{
	struct record_request *request = &recorder->request;

	if (request->frequency && request->period)
		return refuse("give only one of -F and -c");
	if (request->is_self && strcmp(recorder->wanted_source ?: "", preload_source.name) != 0)
		return refuse("a process records itself only with the source preload");
	if (request->target.system_wide && request->target.ids.nr)
		return refuse("-p and -t do not go with -a, -C or -G");
	if (recorder->files.max_files && !files__are_series(&recorder->files))
		return refuse("--switch-max-files needs --switch-output");
	if (files__are_series(&recorder->files) && output__is_stdout(recorder->files.path))
		return refuse("--switch-output makes files, and does not go with -o -");
	if (recorder->summary_path && is_same_output(recorder->summary_path, recorder->files.path))
		return refuse("--summary needs another file than the recording");
	if (!*command && target__is_command(&request->target))
		return refuse("give either a command to run or -p PID");
	if (*command)
		recorder->workload.argv = command;
	if (request->branch_sample_type)
		return 0;
	return branch_words__parse(DEFAULT_FILTER, &request->branch_sample_type);
}

int cmd_record(int argc, char **argv)
{
	struct recorder recorder = { .files.path = "perf.data" };
	int option, err;

	argv[0] = "brtype record";
	while ((option = getopt_long(argc, argv, "+o:p:t:aC:G:j:bgF:c:D:z::Nqh", options, NULL)) !=
	       -1) {
		if (option == 'h') {
			fputs(usage, stdout);
			return EXIT_SUCCESS;
		}
		if (parse_option(&recorder, option, argv))
			return EXIT_USAGE;
	}
	if (check_request(&recorder, argv + optind))
		return EXIT_USAGE;
	if (!proc__check_is_ours() || target__find(&recorder.request.target))
		return EXIT_FAILURE;

	recorder.files.contents.argv = argv;
	err = recorder__run(&recorder);
	if (err && !recorder.workload.status)
		return EXIT_FAILURE;
	workload__exit_alike(&recorder.workload);
}
