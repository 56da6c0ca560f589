// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/annotate/disassembler.h"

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

/* Take the lines "ADDRESS:<tab>TEXT". Return the last of the others, which may be a complaint. */
static char *read_output(struct disassembly *result, FILE *output)
{
	char *line = NULL, *remark = NULL, *end;
	size_t room = 0;

	while (getline(&line, &room, output) > 0) {
		u64 address = strtoull(line, &end, 16);

		if (end != line && !strncmp(end, ":\t", 2)) {
			array__push(result,
				    (struct insn_text){ address, xstrdup(squeeze(end + 2)) });
		} else if (*squeeze(line)) {
			free(remark);
			remark = xstrdup(line);
		}
	}
	free(line);
	return remark;
}

/* Return 0 or an errno. */
static int start(pid_t *pid, const char *objdump, const struct cpu *cpu, u64 address, int input,
		 int output)
{
	char *adjust = xasprintf("--adjust-vma=%#llx", address);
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
	posix_spawn_file_actions_t actions;
	int err;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
	err = posix_spawnp(pid, objdump, &actions, NULL, (char **)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	free(adjust);
	return err;
}

static char *run(struct disassembly *result, const char *objdump, const struct cpu *cpu,
		 u64 address, int input)
{
	char *remark, *problem = NULL;
	int ends[2], err, status = 0;
	FILE *output;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return xasprintf("cannot make a pipe for %s: %m", objdump);
	err = start(&pid, objdump, cpu, address, input, ends[1]);
	close(ends[1]);
	output = fdopen(ends[0], "r");
	if (!output)
		out_of_memory();
	remark = read_output(result, output);
	fclose(output);
	if (!err)
		TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));

	if (err || status || !result->nr)
		problem = xasprintf("%s cannot disassemble %s code (%s); " REMEDY, objdump,
				    cpu->bfd_name,
				    err	   ? strerror(err) :
				    remark ?:
					     "no output");
	free(remark);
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
	int input = memfd_create("code", MFD_CLOEXEC);
	const struct cpu *cpu = image->cpu;
	char *problem;

	*result = (struct disassembly){};
	if (cpu->family == CPU_S390)
		hide_s390_traps(cpu, bytes, code->size);
	if (input < 0 || write(input, bytes, code->size) != (ssize_t)code->size)
		problem = xasprintf("cannot hand the code to %s: %m", objdump);
	else
		problem = run(result, objdump, cpu, code->address, input);
	if (cpu->family == CPU_S390 || cpu->family == CPU_POWERPC)
		name_traps(result, image, code);
	if (input >= 0)
		close(input);
	free(bytes);
	return problem;
}

void disassembly__exit(struct disassembly *disassembly)
{
	array__for_each(insn, disassembly)
		free(insn->text);
	free(disassembly->at);
}
