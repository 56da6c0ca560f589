// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/stack_copy.h"

/* The numbers of each CPU's asm/perf_regs.h */
#define PERF_X86_SP   7
#define PERF_X86_IP   8
#define PERF_ARM64_SP 31
#define PERF_ARM64_PC 32

static const u8 x86_by_dwarf_number[] = { 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23 };

static bool read_word(struct unwind_host *host, u64 address, u64 *word)
{
	const struct stack_copy_reader *reader = container_of(host, struct stack_copy_reader, host);
	const struct perfdata_sample *sample = &reader->session->sample;
	u64 at = address - reader->sp;

	if (at >= sample->user_stack_size || sample->user_stack_size - at < sizeof(*word))
		return false;
	*word = load64(sample->user_stack + at, sample->big_endian);
	return true;
}

static bool locate(struct unwind_host *host, u64 address, struct frame_rules **rules, u64 *offset)
{
	struct stack_copy_reader *reader = container_of(host, struct stack_copy_reader, host);
	struct place place = session__locate(reader->session, address);
	const struct binary *binary = place.binary;

	while (reader->rules.nr <= binary->index)
		array__push(&reader->rules, NULL);
	if (!reader->rules.at[binary->index] && binary->state == BINARY_FOUND && binary->image)
		reader->rules.at[binary->index] = frame_rules__new(binary->image);
	*rules = reader->rules.at[binary->index];
	*offset = place.offset;
	return binary->state != BINARY_UNMAPPED && !binary->kernel;
}

/* One that was not recorded is 0. */
static u64 user_register(const struct perfdata_sample *sample, unsigned int number)
{
	u64 mask = sample->event->regs_user;

	if (!(mask & BIT_ULL(number)))
		return 0;
	return load64(sample->user_regs + sizeof(u64) * hweight64(mask & (BIT_ULL(number) - 1)),
		      sample->big_endian);
}

unsigned int stack_copy_reader__unwind(struct stack_copy_reader *reader, struct session *session,
				       u64 ips[1 + UNWIND_MAX_CALLERS])
{
	const struct perfdata_sample *sample = &session->sample;
	struct unwind_start start = { cpu_family__of_machine(session->recording.arch) };
	bool is_x86 = start.family == CPU_X86;
	unsigned int i;

	if (!sample->user_regs || !sample->user_stack_size ||
	    (!is_x86 && start.family != CPU_ARM64))
		return 0;
	for (i = 0; i < (is_x86 ? ARRAY_SIZE(x86_by_dwarf_number) : UNWIND_NR_REGS); i++)
		start.regs[i] = user_register(sample, is_x86 ? x86_by_dwarf_number[i] : i);
	start.ip = ips[0] = user_register(sample, is_x86 ? PERF_X86_IP : PERF_ARM64_PC);
	reader->sp = user_register(sample, is_x86 ? PERF_X86_SP : PERF_ARM64_SP);
	reader->session = session;
	reader->host = (struct unwind_host){ read_word, locate };
	return 1 + unwind(&reader->host, &start, ips + 1);
}

void stack_copy_reader__exit(struct stack_copy_reader *reader)
{
	array__for_each(rules, &reader->rules)
		frame_rules__delete(*rules);
	free(reader->rules.at);
}
