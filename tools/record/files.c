// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <unistd.h>

#include "tools/base/clock.h"
#include "tools/base/message.h"
#include "tools/base/number.h"
#include "tools/record/files.h"

#define CENTISECOND (10 * NSEC_PER_MSEC)

bool switch_rule__parse(struct switch_rule *rule, const char *text)
{
	if (!strcmp(text, "signal"))
		return rule->on_signal = true;
	return scan_size(text, &rule->size) || scan_time(text, 0, &rule->time);
}

int files__open(struct files *files)
{
	/* Each file of a series has its own name, so the path may be anything's. */
	int err = files__are_series(files) ? output__open_draft(&files->output, files->path) :
					     output__open(&files->output, files->path);

	files->began = clock__now();
	return err;
}

int files__begin(struct files *files, struct writer *writer)
{
	int err = writer__begin(writer, files->output.fd, files->output.is_pipe, &files->contents);

	if (err)
		pr_err("cannot write %s: %s; make room, or name another file with -o", files->path,
		       strerror(-err));
	return err;
}

int files__publish(struct files *files)
{
	return files__are_series(files) ? 0 : output__commit(&files->output);
}

/* As in perf, the local time in hundredths of a second. A name that is taken is put off by one. */
static char *next_name(const char *path)
{
	static u64 stamp;
	struct timespec now;
	char *name = NULL;

	clock_gettime(CLOCK_REALTIME, &now);
	stamp = max(stamp, (now.tv_sec * NSEC_PER_SEC + now.tv_nsec) / CENTISECOND - 1);
	do {
		time_t seconds = (time_t)(++stamp / 100);
		char text[32];

		strftime(text, sizeof(text), "%Y%m%d%H%M%S", localtime(&seconds));
		free(name);
		name = xasprintf("%s.%s%02llu", path, text, stamp % 100);
	} while (!access(name, F_OK));
	return name;
}

static int add_to_series(struct files *files)
{
	char *name = next_name(files->path);
	int err;

	files->output.path = name;
	err = output__commit(&files->output);
	if (files->names.nr && files->names.nr == (files->max_files ?: 1)) {
		if (files->max_files)
			unlink(files->names.at[0]);
		free(files->names.at[0]);
		memmove(files->names.at, files->names.at + 1, --files->names.nr * sizeof(char *));
	}
	array__push(&files->names, name);
	return err;
}

int files__finish(struct files *files, struct writer *writer)
{
	int err = writer__finish(writer);

	files->earlier_size += writer->size;
	if (!err)
		return files__are_series(files) ? add_to_series(files) : 0;
	pr_err("cannot write %s: %s; recording has stopped%s%s", files->path, strerror(-err),
	       files->output.is_pipe || files__are_series(files) ?
		       "" :
		       ", and the file has the samples so far",
	       files->output.is_pipe ? "" : "; make room, or name another file with -o");
	return err;
}

bool files__is_due(const struct files *files, const struct writer *writer)
{
	return (files->rule.size && writer->has_samples &&
		writer__size(writer) >= files->rule.size) ||
	       (files->rule.time && clock__now() - files->began >= files->rule.time);
}

const char *files__last(const struct files *files)
{
	if (files->names.nr)
		return files->names.at[files->names.nr - 1];
	return files->output.is_pipe ? NULL : files->path;
}
