/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that a JIT compiler has listed for perf, in a perf-PID.map or in a jitdump. */
#ifndef BRTYPE_TOOLS_BINARY_JIT_H
#define BRTYPE_TOOLS_BINARY_JIT_H

#include <stdio.h>

#include "tools/binary/synthetic.h"

#define JIT_MAX_FUNCTIONS (1 << 22)
#define JIT_MAX_CODE_SIZE (64 << 20)
#define JIT_MAX_NAME	  4096

/**
 * struct jit_function - its name and its code stay in the file until they are needed
 * @address: where it begins
 * @time: since when, by CLOCK_MONOTONIC; or 0
 * @name_at: the offset of its name
 * @code_at: that of its code, or 0
 * @size: of the code
 */
struct jit_function {
	u64 address;
	u64 time;
	u64 name_at;
	u64 code_at;
	u32 size;
};

/* @all are in the file's order. @machine is EM_NONE for a map, which has no code. */
struct jit_functions {
	ARRAY_OF(struct jit_function) all;
	u16 machine;
	bool big_endian;
};

/*
 * A file that is still being written ends at its last whole function. These return NULL, or
 * what is wrong with the file; the functions before that are kept.
 */
const char *jit_functions__read_map(struct jit_functions *functions, FILE *file);
const char *jit_functions__read_dump(struct jit_functions *functions, FILE *file);

/* An image of one function, whose @path is for messages; or NULL. */
struct image *jit_function__image(const struct jit_functions *functions,
				  const struct jit_function *function, FILE *file,
				  const char *path);

/* Whether a mapping of this file is a compiler's way to tell perf of its jitdump. */
bool jitdump__is_path(const char *path);

#endif /* BRTYPE_TOOLS_BINARY_JIT_H */
