// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "tools/base/program.h"
#include "tools/views/annotate/disassembler.h"

#define S390_NOPR 0x07 /* both of its bytes */

#define REMEDY \
	"install Debian's binutils-multiarch, or name a GNU objdump for that CPU with --objdump"

/* Leave single spaces between the words. */
static char *squeeze(char *text)
{
	char *in, *out = text;

	for (in = text; *in; in++)
		if (!isspace((u8)*in))
			*out++ = *in;
		else if (out > text && in[1] && !isspace((u8)in[1]))
			*out++ = ' ';
	*out = '\0';
	return text;
}

/* Take the lines "ADDRESS:<tab>TEXT". */
static bool take_line(char *line, void *result)
{
	char *end;
	u64 address = strtoull(line, &end, 16);

	if (end == line || strncmp(end, ":\t", 2))
		return false;
	array__push((struct disassembly *)result,
		    (struct insn_text){ address, xstrdup(squeeze(end + 2)) });
	return true;
}

static char *run(struct disassembly *result, const char *objdump, const struct cpu *cpu,
		 const u8 *bytes, const struct extent *code)
{
	char *adjust = xasprintf("--adjust-vma=%#llx", code->address), *failure, *problem = NULL;
	const char *argv[] = {
		objdump,
		"--disassemble-all",
		"--disassemble-zeroes",
		"--no-show-raw-insn",
		"--target=binary",
		"--architecture",
		cpu->bfd_name,
		cpu->big_endian ? "-EB" : "-EL",
		adjust,
		"/dev/stdin",
		NULL,
	};

	failure = program__filter(argv, bytes, code->size, take_line, result);
	if (failure)
		problem = xasprintf("%s cannot disassemble %s code (%s); " REMEDY, objdump,
				    cpu->bfd_name, squeeze(failure));
	free(failure);
	free(adjust);
	return problem;
}

/*
 * C libraries abort with an instruction of all zeros. On s390 it has two bytes,
 * but objdump would skip four and lose its way, so it gets a no-op in its place.
 */
static void hide_s390_traps(const struct cpu *cpu, u8 *bytes, size_t size)
{
	struct brt_insn insn;
	size_t at;

	for (at = 0; !cpu->classify(bytes + at, size - at, 0, &insn); at += insn.len)
		if (!bytes[at] && !bytes[at + 1])
			memset(bytes + at, S390_NOPR, 2);
}

static void name_traps(struct disassembly *result, const struct image *image,
		       const struct extent *code)
{
	static const u8 zeros[sizeof(u32)];
	size_t size = image->cpu->alignment;

	array__for_each(insn, result) {
		u64 at = insn->address - code->address;

		if (at < code->size && size <= code->size - at &&
		    !memcmp(image->bytes + code->offset + at, zeros, size)) {
			free(insn->text);
			insn->text = xstrdup("illegal");
		}
	}
}

char *disassemble(struct disassembly *result, const char *objdump, const struct image *image,
		  const struct extent *code)
{
	u8 *bytes = memcpy(xcalloc(code->size, 1), image->bytes + code->offset, code->size);
	const struct cpu *cpu = image->cpu;
	char *problem;

	*result = (struct disassembly){};
	if (cpu->family == CPU_S390)
		hide_s390_traps(cpu, bytes, code->size);
	problem = run(result, objdump, cpu, bytes, code);
	if (cpu->family == CPU_S390 || cpu->family == CPU_POWERPC)
		name_traps(result, image, code);
	free(bytes);
	return problem;
}

void disassembly__exit(struct disassembly *disassembly)
{
	array__for_each(insn, disassembly)
		free(insn->text);
	free(disassembly->at);
}
