// SPDX-License-Identifier: GPL-2.0
/* The tables are learnt from the decoder, on a typical instruction for each two first bytes. */
#include "arch/x86/decode.h"
#include "arch/x86/exec/head.h"

/* With an escape before it or without, this is an opcode that takes ModRM; as ModRM it has no SIB. */
#define FILLER	       0x11
#define MODRM_WITH_SIB 0x04

enum {
	ROW_PLAIN,
	ROW_MODRM,
	ROW_REX,
	ROW_ESCAPE,
	ROW_PREFIX,
	ROW_VEX2,
	ROW_VEX3,
	ROW_EVEX,
};

static const u8 typical_first[X86_HEAD_ROWS] = {
	[ROW_PLAIN] = 0x50,  [ROW_MODRM] = FILLER, [ROW_REX] = 0x48,  [ROW_ESCAPE] = 0x0f,
	[ROW_PREFIX] = 0x66, [ROW_VEX2] = 0xc5,	   [ROW_VEX3] = 0xc4, [ROW_EVEX] = 0x62,
};

static unsigned int head_len(const u8 *code)
{
	struct x86_insn insn;

	x86_decode(code, true, &insn);
	return insn.head_len;
}

static u8 len_entry(u8 first, u8 second)
{
	u8 code[X86_DECODE_WINDOW];
	unsigned int len;

	__builtin_memset(code, FILLER, sizeof(code));
	code[0] = first;
	code[1] = second;
	len = head_len(code);
	/* What follows two prefixes is mostly an SSE instruction or a long nop. */
	if (first == typical_first[ROW_PREFIX] && len == 4 && second != 0x0f) {
		code[2] = 0x0f;
		len = head_len(code);
	}
	if (len <= 2 || first == FILLER)
		return 2 * len;
	code[len - 1] = MODRM_WITH_SIB;
	return 2 * len + (head_len(code) > len);
}

static u8 row_of(u8 first)
{
	/* By the length of the head when FILLER follows. */
	static const u8 rows[] = { [1] = ROW_PLAIN, [2] = ROW_MODRM, [3] = ROW_PREFIX };
	unsigned int row;

	if ((first & 0xf0) == 0x40)
		return ROW_REX;
	for (row = 0; row < X86_HEAD_ROWS; row++)
		if (first == typical_first[row])
			return row;
	row = len_entry(first, FILLER) / 2;
	return row < ARRAY_SIZE(rows) ? rows[row] : ROW_PLAIN;
}

void x86_head_tables_init(struct x86_head_tables *tables)
{
	unsigned int byte, row;

	for (byte = 0; byte < 256; byte++) {
		tables->row[byte] = row_of(byte);
		tables->has_sib[byte] = byte < 0xc0 && (byte & 7) == MODRM_WITH_SIB;
		for (row = 0; row < X86_HEAD_ROWS; row++)
			tables->len[row][byte] = len_entry(typical_first[row], byte);
	}
}
