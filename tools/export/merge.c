// SPDX-License-Identifier: GPL-2.0
#include "tools/base/message.h"
#include "tools/export/merge.h"

/* @first is the event of the first sample. */
struct reading {
	struct session session;
	const struct perfdata_event *first;
	u64 nr_used;
	u64 nr_left_out;
	u64 period;
};

/* Samples of different events do not add up, but a hybrid CPU has one event for each kind of core. */
static bool is_used(struct reading *reading)
{
	const struct perfdata_event *event = reading->session.sample.event;

	if (reading->session.recording.events.has_stacks)
		return perfdata_event__has_stacks(event);
	reading->first = reading->first ?: event;
	return event == reading->first;
}

static int add_sample(struct merge *merge, struct reading *reading)
{
	struct session *session = &reading->session;

	if (!is_used(reading)) {
		reading->nr_left_out++;
		return 0;
	}
	if (!perfdata_event__is_gapless(session->sample.event)) {
		pr_err("%s was recorded with a branch filter, so the path between its entries is not known; record with -j any,u",
		       session->recording.name);
		return -EINVAL;
	}
	reading->nr_used++;
	reading->period += session->sample.period;
	walk__load(&merge->walk, session);
	merge->nr_entries += merge->walk.steps.nr;
	if (merge->branches)
		branch_counts__add(merge->branches, &merge->walk, session);
	else
		time_profile__add(merge->time, &merge->walk, session);
	return 0;
}

static void sum_up(struct merge *merge, const struct reading *reading)
{
	const struct perfdata_recording *recording = &reading->session.recording;
	u64 period;

	merge->has_stacks |= recording->events.has_stacks;
	merge->nr_samples += reading->nr_used;
	if (reading->nr_left_out && merge->time)
		pr_warn("%s has several events, and only %s is used; %llu samples are left out",
			recording->name,
			reading->first ? reading->first->name : "that with branch stacks",
			reading->nr_left_out);
	if (!reading->nr_used) {
		session__warn_of_no_samples(&reading->session);
		return;
	}
	if (merge->branches && !recording->events.has_stacks)
		pr_warn("%s has no branch stacks, and adds nothing", recording->name);
	period = reading->period / reading->nr_used;
	merge->shortest_period = min(merge->shortest_period ?: period, period);
	merge->longest_period = max(merge->longest_period, period);
}

int merge__add(struct merge *merge, const char *path)
{
	struct reading reading = {};
	int ret = 0, err = session__open(&reading.session, path, &merge->builds.recorded);

	if (err)
		return err;
	merge->walk.ahead_votes = 0;
	while (!err && (ret = session__next_sample(&reading.session)) > 0)
		err = add_sample(merge, &reading);
	if (ret < 0)
		session__complain(&reading.session);
	else if (!err)
		sum_up(merge, &reading);
	session__close(&reading.session);
	return ret < 0 ? ret : err;
}
