// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/chains.h"
#include "tools/session/branch.h"

/* Past either, the rest of a chain is left out. */
#define MAX_DEPTH  256
#define MAX_FRAMES (1 << 20)

DEFINE_ARRAY(places, struct place);

/* Outermost first. A return address may lie past its function's end, so the byte before is taken. */
static struct places read_chain(struct session *session)
{
	const struct perfdata_sample *sample = &session->sample;
	struct places frames = {};
	unsigned int i;

	for (i = sample->chain_size; i--;) {
		u64 word = perfdata_sample__chain_word(sample, i);
		bool is_ip =
			!i || perfdata_sample__chain_word(sample, i - 1) >= (u64)PERF_CONTEXT_MAX;

		if (word && word < (u64)PERF_CONTEXT_MAX)
			array__push(&frames, session__locate(session, word - !is_ip));
	}
	return frames;
}

static bool is_in_call(struct place frame, struct place call)
{
	return frame.binary == call.binary && frame.offset - call.offset < BRT_INSN_MAX_LEN;
}

/* Undo the stack's calls and returns. A function without a frame pointer hides its caller. */
static void rewind_to_tick(struct places *frames, struct session *session)
{
	struct branch branch = {};
	unsigned int i;

	frames->nr--;
	for (i = 0; i < session->sample.nr_entries; i++) {
		unsigned int type;

		branch = session__branch(session, i);
		type = branch__saved_type(&branch) ?: branch__decode(&branch).type;
		if (type == PERF_BR_RET)
			array__push(frames,
				    (struct place){ branch.to.binary, branch.to.offset - 1 });
		else if ((type == PERF_BR_CALL || type == PERF_BR_IND_CALL) && frames->nr &&
			 is_in_call(frames->at[frames->nr - 1], branch.from))
			frames->nr--;
	}
	array__push(frames, branch.from);
}

void chains__add(struct tally *chains, struct session *session, u16 event)
{
	const struct perfdata_sample *sample = &session->sample;
	struct places frames = read_chain(session);
	u32 caller = 0;
	size_t i;

	if (frames.nr && sample->nr_entries && perfdata_event__has_end_chains(sample->event) &&
	    perfdata_event__is_gapless(sample->event))
		rewind_to_tick(&frames, session);
	for (i = 0; i < frames.nr && i < MAX_DEPTH; i++) {
		struct tally_item *frame =
			tally__get_variant(chains, frames.at[i], frames.at[i], event, caller);

		weight__add(&frame->weight, (struct weight){ 1, sample->period });
		caller = frame - chains->items.at + 1;
		if (caller > MAX_FRAMES)
			break;
	}
	free(frames.at);
}
