/* SPDX-License-Identifier: GPL-2.0 */
/* A recorded branch entry, placed in its binaries, and its type. */
#ifndef BRTYPE_TOOLS_SESSION_BRANCH_H
#define BRTYPE_TOOLS_SESSION_BRANCH_H

#include "tools/session/session.h"

/* One number for every type: PERF_BR_*, or PERF_BR_MAX + PERF_BR_NEW_* for an extended one. */
#define NR_BRANCH_TYPES (PERF_BR_MAX + PERF_BR_NEW_MAX)

struct branch {
	struct perfdata_entry entry;
	struct place from;
	struct place to;
};

/* Entry @index of the current sample, counting from the newest. */
static inline struct branch session__branch(struct session *session, unsigned int index)
{
	struct branch branch = { .entry = perfdata_sample__entry(&session->sample, index) };

	branch.from = session__locate(session, branch.entry.from);
	branch.to = session__locate(session, branch.entry.to);
	return branch;
}

/* The type that the recording has for it. One that perf has not defined reads as unknown. */
static inline unsigned int branch__saved_type(const struct branch *branch)
{
	unsigned int type = perfdata_entry__field(&branch->entry, ENTRY_TYPE);

	if (likely(type != PERF_BR_EXTEND_ABI))
		return type;
	type = perfdata_entry__field(&branch->entry, ENTRY_NEW_TYPE);
	return type < PERF_BR_NEW_MAX ? PERF_BR_MAX + type : PERF_BR_UNKNOWN;
}

static inline bool branch__changes_level(const struct branch *branch)
{
	return brt_is_kernel_address(branch->entry.from) != brt_is_kernel_address(branch->entry.to);
}

/* Some sources also log branches that the program did not take. */
static inline bool branch__was_taken(const struct branch *branch)
{
	return perfdata_entry__field(&branch->entry, ENTRY_SPEC) != PERF_BR_SPEC_WRONG_PATH &&
	       !perfdata_entry__field(&branch->entry, ENTRY_NOT_TAKEN);
}

/*
 * Type it from the code alone, as the module would, and correct its addresses
 * where hardware is known to misreport them. The type is PERF_BR_UNKNOWN if
 * there is no code, or if the code cannot have made the entry.
 */
struct brt_entry branch__decode(const struct branch *branch);

/* Whether a branch of @type at @from is a call or a jump whose target can vary. */
bool branch__is_indirect(struct place from, unsigned int type);

/* perf's name for a type, with no prefix; NULL for PERF_BR_EXTEND_ABI, which is none. */
const char *branch_type__name(unsigned int type);

static inline bool branch_type__is_call(unsigned int type)
{
	return type == PERF_BR_CALL || type == PERF_BR_IND_CALL || type == PERF_BR_COND_CALL;
}

static inline bool branch_type__is_return(unsigned int type)
{
	return type == PERF_BR_RET || type == PERF_BR_COND_RET;
}

/* Whether something other than an instruction causes it. */
bool branch_type__is_exception(unsigned int type);

#endif /* BRTYPE_TOOLS_SESSION_BRANCH_H */
