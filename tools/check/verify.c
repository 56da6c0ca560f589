// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <sys/wait.h>

#include "tools/base/clock.h"
#include "tools/base/ktap.h"
#include "tools/base/message.h"
#include "tools/base/number.h"
#include "tools/check/modes.h"
#include "tools/check/verify/findings.h"
#include "tools/live/workload.h"

#define DEFAULT_FREQUENCY 1000
#define MAX_FREQUENCY	  100000

static const char test_name[] = "the look-ahead agrees with the CPU";

static const char usage[] =
	"Usage: brtype-check --verify [OPTION]... [--] COMMAND...\n"
	"\n"
	"At random moments, compute the branches that COMMAND is about to take, then\n"
	"single-step it and compare.\n"
	"\n"
	"  -F, --freq HZ    stacks for each second of the command's own CPU time (1000)\n"
	"  -g               also compare the call chain at the end of each stack\n"
	"      --depth N    entries in a stack, up to 2680 (32)\n"
	"      --entries N  after N entries, let the command run to its end unchecked\n"
	"\n"
	"Exit status: 0 if all agrees, 1 for a mismatch, 2 if the command cannot be run\n"
	"or traced, 4 if nothing could be compared.\n";

struct verify {
	u64 frequency;
	u64 depth;
	u64 max_entries;
	bool call_chains;
	struct brt_filter filter;
	struct tracer tracer;
	struct findings findings;

	struct traced_thread *thread;
	struct stepper stepper;
	struct replay replay;
	enum replay_result result;
};

static bool has_enough(const struct verify *verify)
{
	return verify->findings.entries >= verify->max_entries;
}

static void step_through(void *arg)
{
	struct verify *verify = arg;

	verify->result = REPLAY_UNSAFE;
	if ((verify->tracer.sampler.stack.stop == BRT_STOP_MODE &&
	     !verify->tracer.sampler.stack.insns) ||
	    stepper__begin(&verify->stepper, &verify->tracer, verify->thread))
		return;
	verify->result =
		replay__run(&verify->replay, &verify->stepper, &verify->filter, verify->depth);
	stepper__end(&verify->stepper);
}

static void verify__sample(struct tracer *tracer, struct traced_thread *thread)
{
	struct verify *verify = container_of(tracer, struct verify, tracer);

	if (has_enough(verify)) {
		hold__release(thread->hold, NULL, NULL);
		return;
	}
	verify->thread = thread;
	clock_watch__begin(&verify->replay.clocks);
	tracer__look_ahead(tracer, thread, (struct brt_request){ verify->filter, verify->depth });
	if (!tracer__release(tracer, thread, step_through, verify) ||
	    verify->result == REPLAY_UNSAFE)
		verify->findings.unsafe++;
	else if (verify->result == REPLAY_INTERRUPTED)
		verify->findings.interrupted++;
	else
		findings__add(&verify->findings, &verify->replay,
			      verify->result == REPLAY_MISMATCH);
}

static int verify__observe(struct workload *workload, void *arg)
{
	static const struct tracer_ops ops = { .sample = verify__sample };
	struct verify *verify = arg;
	struct tracer *tracer = &verify->tracer;

	if (tracer__attach(tracer, &ops, workload->pid, workload->reaper,
			   NSEC_PER_SEC / verify->frequency))
		return CHECK_EXIT_USAGE;
	tracer->sampler.wants_chain = verify->call_chains;
	clock_watch__init(&verify->replay.clocks, &tracer->sampler.snapshot->reader);
	workload__release(workload);
	do {
		tracer__run(tracer, workload->control, clock__now() + WORKLOAD_SERVE_PERIOD);
	} while (tracer->root && !has_enough(verify) && workload__serve(workload));
	tracer__let_go(tracer);
	if (!workload__has_started(workload))
		return CHECK_EXIT_USAGE;

	ktap_begin(1);
	findings__print(&verify->findings);
	if (verify->findings.entries || verify->findings.mismatches)
		ktap_result(!verify->findings.mismatches, "%s", test_name);
	else
		ktap_skip(test_name,
			  "no entry was compared; give a 64-bit command that computes for longer");
	return ktap_end();
}

/* Return -1 to go on, or else the exit status. */
static int verify__parse(struct verify *verify, int argc, char **argv)
{
	static const struct option options[] = {
		{ "freq", required_argument, NULL, 'F' },
		{ "depth", required_argument, NULL, 'd' },
		{ "entries", required_argument, NULL, 'n' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	int option, err = 0;

	argv[0] = program_invocation_short_name;
	while (!err && (option = getopt_long(argc, argv, "+F:gh", options, NULL)) != -1) {
		switch (option) {
		case 'F':
			err = parse_number("-F", optarg, 1, MAX_FREQUENCY, &verify->frequency);
			break;
		case 'd':
			err = parse_number("--depth", optarg, 1, BRT_MAX_RECORDED_DEPTH,
					   &verify->depth);
			break;
		case 'n':
			err = parse_number("--entries", optarg, 1, ~0ULL, &verify->max_entries);
			break;
		case 'g':
			verify->call_chains = true;
			break;
		case 'h':
			fputs(usage, stdout);
			return EXIT_SUCCESS;
		default:
			return CHECK_EXIT_USAGE;
		}
	}
	if (!err && optind == argc)
		pr_err("--verify needs a command to run, as in 'brtype-check --verify -- gzip -k FILE'");
	return err || optind == argc ? CHECK_EXIT_USAGE : -1;
}

int check_verify(int argc, char **argv)
{
	static struct verify verify = {
		.frequency = DEFAULT_FREQUENCY,
		.depth = BRTYPE_DEPTH_DEFAULT,
		.max_entries = ~0ULL,
	};
	struct workload workload = { .keep_stdout = true };
	int status = verify__parse(&verify, argc, argv);

	if (status >= 0)
		return status;
	if (!trace_cpu__probe()) {
		ktap_begin(1);
		ktap_skip(test_name, "there is no look-ahead for this CPU");
		return ktap_end();
	}
	brt_filter_init(&verify.filter,
			PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER |
				PERF_SAMPLE_BRANCH_TYPE_SAVE,
			PERF_SAMPLE_BRANCH_USER);

	if (!proc__check_is_ours())
		return CHECK_EXIT_USAGE;
	workload__plug_standard_fds();
	workload.argv = argv + optind;
	status = workload__run(&workload, verify__observe, &verify);
	if (status < 0 || status == CHECK_EXIT_USAGE)
		return CHECK_EXIT_USAGE;
	if (WIFSIGNALED(workload.status))
		ktap_diag("the command was killed by signal %d", WTERMSIG(workload.status));
	else if (workload.status)
		ktap_diag("the command exited with status %d", WEXITSTATUS(workload.status));
	return status;
}
