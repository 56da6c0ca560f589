// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "tools/base/alloc.h"
#include "tools/base/clock.h"
#include "tools/base/escape.h"
#include "tools/base/message.h"
#include "tools/record/status.h"

#define PROGRESS_DELAY	(2 * NSEC_PER_SEC)
#define PROGRESS_PERIOD NSEC_PER_SEC

#define SHORTEST_RUN   (200 * NSEC_PER_MSEC)
#define ENOUGH_ENTRIES 1000000

#define NOTABLE_KERNEL_SHARE 0.1

/* Where short bursts are missed, the whole loss falls on a few threads. */
#define LOW_SHARE		 75
#define LOW_SHARE_WITHOUT_BURSTS 90

/* Save the cursor, go to a column, write, erase the rest of the line, and go back. */
#define AT_COLUMN "\0337\033[%dG%s\033[K\0338"

void progress__init(struct progress *progress)
{
	*progress = (struct progress){ .start = clock__now() };
	progress->next = progress->start + PROGRESS_DELAY;
}

/* Not in the background, and not while an editor or a pager has the screen. */
static bool terminal_is_free(void)
{
	const char *kind = getenv("TERM");
	struct termios mode;

	return !tcgetattr(STDERR_FILENO, &mode) && (mode.c_lflag & ICANON) &&
	       tcgetpgrp(STDERR_FILENO) == getpgrp() && !(kind && !strcmp(kind, "dumb"));
}

/* At the right margin, where it does not overwrite the program's prompt. */
void progress__update(struct progress *progress, const struct sink *sink)
{
	struct winsize size = {};
	u64 now = clock__now();
	char text[96];
	int column;

	if (now < progress->next)
		return;
	progress->next = now + PROGRESS_PERIOD;
	if (!terminal_is_free())
		return;
	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	column = (size.ws_col ?: 80) -
		 snprintf(text, sizeof(text), "[brtype: %llu s, %llu samples, %llu entries]",
			  (now - progress->start) / NSEC_PER_SEC, (unsigned long long)sink->samples,
			  (unsigned long long)sink->entries);
	if (column < 1)
		return;
	fprintf(stderr, AT_COLUMN, column, text);
	progress->column = column;
}

void progress__clear(struct progress *progress)
{
	if (progress->column && terminal_is_free())
		fprintf(stderr, AT_COLUMN, progress->column, "");
}

/* Samples come by chance, and the kernel counts time in ticks, so a short run tells nothing. */
static bool knows_share(const struct coverage *coverage)
{
	return coverage->period && coverage->user_time >= max(10 * coverage->period, SHORTEST_RUN);
}

static double share(const struct sink *sink, const struct coverage *coverage)
{
	return min(100.0 * (double)sink->user_periods / (double)coverage->user_time, 100.0);
}

static bool is_share_low(const struct sink *sink, const struct coverage *coverage)
{
	double low = sink->misses_bursts ? LOW_SHARE_WITHOUT_BURSTS : LOW_SHARE;

	return knows_share(coverage) &&
	       share(sink, coverage) <
		       low - 200 / sqrt((double)coverage->user_time / (double)coverage->period);
}

static double kernel_share(const struct coverage *coverage)
{
	return (double)coverage->kernel_time /
	       (double)(coverage->kernel_time + coverage->user_time);
}

static double full_share(const struct sink *sink)
{
	return (double)sink->full / (double)max(sink->ticks, 1U);
}

void status__print_summary(const struct sink *sink, const struct coverage *coverage,
			   const char *path, u64 size)
{
	char *quoted = path ? quote_path(path, "") : xstrdup("-");
	char covered[64] = "";

	if (sink->remark)
		pr_info("%s", sink->remark);
	if (sink->samples - sink->ticks > sink->ticks / 10)
		pr_info("%llu of the samples are ticks, and the others continue those",
			sink->ticks);
	if (coverage->kernel_time >= SHORTEST_RUN / 2 &&
	    kernel_share(coverage) >= NOTABLE_KERNEL_SHARE)
		pr_info("%.0f%% of the program's CPU time was in the kernel, and is not in the recording",
			100 * kernel_share(coverage));
	if (knows_share(coverage))
		snprintf(covered, sizeof(covered), ", %.0f%% of %.1f s of user CPU time",
			 share(sink, coverage), (double)coverage->user_time / NSEC_PER_SEC);
	pr_info("%llu samples, %llu entries, %.1f%% full stacks, %.1f MB%s%s; next: brtype report -i %s",
		(unsigned long long)sink->samples, (unsigned long long)sink->entries,
		100 * full_share(sink), (double)size / 1e6, covered,
		sink->entries < ENOUGH_ENTRIES ?
			"; too thin for an optimiser, which wants a million entries" :
			"",
		quoted);
	free(quoted);
}

void status__add_json(const struct sink *sink, const struct coverage *coverage, json_object *root)
{
	json_object *notes;
	size_t i;

	json__add_count(root, "samples", sink->samples);
	json__add_count(root, "ticks", sink->ticks);
	json__add_count(root, "entries", sink->entries);
	json__add_count(root, "lost", sink->lost);
	json__add_number(root, "full_share", full_share(sink), 4);
	json__add_number(root, "user_seconds",
			 coverage->period ? (double)coverage->user_time / NSEC_PER_SEC : NAN, 2);
	json__add_number(root, "covered_share",
			 knows_share(coverage) ? share(sink, coverage) / 100 : NAN, 4);
	json__add_number(root, "kernel_share", kernel_share(coverage), 4);
	json__add_flag(root, "thin", sink->entries < ENOUGH_ENTRIES);
	notes = json__add_array(root, "notes");
	for (i = 0; earlier_warning(i); i++)
		json__add_text(notes, NULL, earlier_warning(i));
}

static void explain_no_samples(const struct sink *sink, const struct coverage *coverage, int status)
{
	if (knows_share(coverage))
		pr_warn("NO SAMPLES, although the program used %.1f s of user CPU time: %s",
			(double)coverage->user_time / NSEC_PER_SEC,
			sink->misses_bursts ?
				"it was never found running; allow perf events, or raise -F" :
				"its threads or processes ended before they were found; raise -F, or load the brtype module");
	else if (WIFSIGNALED(status))
		pr_warn("NO SAMPLES: the program was killed by signal %d (%s) before the first",
			WTERMSIG(status), strsignal(WTERMSIG(status)));
	else if (status)
		pr_warn("NO SAMPLES: the program failed with status %d before the first",
			WEXITSTATUS(status));
	else
		pr_warn("NO SAMPLES: the program used too little CPU time in user space; run it for longer, or raise -F");
}

void status__print_warnings(const struct sink *sink, const struct coverage *coverage, int status)
{
	if (sink->samples && is_share_low(sink, coverage))
		pr_warn("the samples stand for only %.0f%% of %.1f s of user CPU time, so the profile may be skewed; %s%s",
			share(sink, coverage), (double)coverage->user_time / NSEC_PER_SEC,
			sink->lost	    ? "mend what has lost samples" :
			sink->misses_bursts ? "allow perf events" :
					      "lower -F",
			coverage->module_would_help ? ", or load the brtype module" : "");
	if (sink->lost)
		pr_warn("%llu samples were lost%s", (unsigned long long)sink->lost,
			sink->reader_was_slow ?
				": the output was read too slowly; write to a file, or lower -F" :
				"");
	if (sink->short_chains > sink->ticks / 2)
		pr_warn("%.0f%% of the call chains have one caller at most; %s",
			100.0 * (double)sink->short_chains / (double)sink->ticks,
			sink->has_unwound ?
				"the code has neither unwind tables nor frame pointers: build it with -fasynchronous-unwind-tables, or have its JIT compiler keep frame pointers, as with java -XX:+PreserveFramePointer" :
				"build the program and its libraries with -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer, or use --source ptrace, which needs neither");
	if (!sink->samples && !sink->lost)
		explain_no_samples(sink, coverage, status);
	else if (sink->samples && !sink->entries)
		pr_warn("NO BRANCHES: every stack is empty; the program is 32-bit, or the filter selects none of its branches");
}
