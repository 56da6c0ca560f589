/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keys for the cache of decoded instructions. A key is an instruction's first
 * bytes: ideally its head, without the displacement and the immediate, which
 * vary too much to cache. The head's length is only guessed here, by tables and
 * without a branch. A wrong guess costs time and nothing else.
 */
#ifndef BRTYPE_ARCH_X86_EXEC_HEAD_H
#define BRTYPE_ARCH_X86_EXEC_HEAD_H

#include "lib/sized.h"

#define X86_HEAD_ROWS	8
#define X86_MAX_KEY_LEN 7

/**
 * struct x86_head_tables - how long a head is, by its first two bytes
 * @row: by the first byte
 * @len: by row and second byte: twice the length without SIB, plus 1 if it ends in ModRM
 * @has_sib: by ModRM
 */
struct x86_head_tables {
	u8 row[256];
	u8 len[X86_HEAD_ROWS][256];
	u8 has_sib[256];
};

void x86_head_tables_init(struct x86_head_tables *tables);

/* The length lies above the bytes, so no key is 0. */
static inline u64 x86_make_key(u64 bytes, unsigned int len)
{
	return (bytes & brt_size_mask(len)) | (u64)len << 8 * X86_MAX_KEY_LEN;
}

static inline unsigned int x86_key_len(u64 key)
{
	return key >> 8 * X86_MAX_KEY_LEN;
}

static inline u64 x86_head_key(const struct x86_head_tables *tables, const u8 *code)
{
	unsigned int entry = tables->len[tables->row[code[0]]][code[1]];
	unsigned int len = entry / 2;

	return x86_make_key(brt_get_le64(code), len + (tables->has_sib[code[len - 1]] & entry));
}

#endif /* BRTYPE_ARCH_X86_EXEC_HEAD_H */
