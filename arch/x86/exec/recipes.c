// SPDX-License-Identifier: GPL-2.0
#include "arch/x86/exec/recipes.h"

enum {
	GROUP_80 = 1,
	GROUP_81,
	GROUP_83,
	GROUP_C1,
	GROUP_C6,
	GROUP_C7,
	GROUP_D3,
	GROUP_F6,
	GROUP_F7,
	GROUP_FF,
	GROUP_D1,
};

/* clang-format off */
#define ACCUMULATOR(n) [8 * (n) + 4 ... 8 * (n) + 5] = LAYOUT_NO_MODRM

const u8 x86_recipe_layouts[X86_RECIPE_OPCODES] = {
	ACCUMULATOR(ALU_ADD), ACCUMULATOR(ALU_OR), ACCUMULATOR(ALU_AND), ACCUMULATOR(ALU_SUB),
	ACCUMULATOR(ALU_XOR), ACCUMULATOR(ALU_CMP),
	[0x050 ... 0x05f] = LAYOUT_NO_MODRM,
	[0x070 ... 0x07f] = LAYOUT_NO_MODRM,
	[0x098] = LAYOUT_NO_MODRM,
	[0x0a8 ... 0x0a9] = LAYOUT_NO_MODRM,
	[0x0b8 ... 0x0bf] = LAYOUT_NO_MODRM,
	[0x0c3] = LAYOUT_NO_MODRM,
	[0x0e8 ... 0x0eb] = LAYOUT_NO_MODRM,
	[0x180 ... 0x18f] = LAYOUT_NO_MODRM,
	[0x080] = GROUP_80, [0x081] = GROUP_81, [0x083] = GROUP_83, [0x0c1] = GROUP_C1,
	[0x0c6] = GROUP_C6, [0x0c7] = GROUP_C7, [0x0d1] = GROUP_D1, [0x0d3] = GROUP_D3,
	[0x0f6] = GROUP_F6, [0x0f7] = GROUP_F7, [0x0ff] = GROUP_FF,
};

#define ROW(group, member) (X86_RECIPE_OPCODES + 8 * ((group) - 1) + (member))

/* Operand sizes. A register is written only if that clears the rest of it. */
#define ANY_SIZE     { 32, 0, 48 }
#define WIDE         { 32, 0, NO_SPARE }
#define BYTES        { 56, 56, NO_SPARE }
#define WORDS        { 48, 48, NO_SPARE }
#define QUADS        { 0, 0, NO_SPARE }
#define SIGNED(bits) { 64 - (bits) + X86_UOP_TO_32, 64 - (bits), NO_SPARE }

#define HIGH_BOTH (HIGH_REG | HIGH_RM)

/* The recipes with a register in ModRM or without ModRM, and with memory */
#define R(kind, reg, base, imm, high, ...) \
	[0] = { kind, FIELD_##reg, FIELD_##base, imm, high, __VA_ARGS__ }
#define M(kind, reg, imm, high, ...) \
	[1] = { kind, FIELD_##reg, FIELD_NONE, imm, (high) & HIGH_REG, __VA_ARGS__ }

#define ALU(n, kind) \
	[8 * (n)] = { M(UOP_ALU_MEMORY + (n), REG, 0, HIGH_REG, BYTES) }, \
	[8 * (n) + 1] = { R(kind, RM, REG, 0, 0, WIDE), \
			  M(UOP_ALU_MEMORY + (n), REG, 0, 0, ANY_SIZE) }, \
	[8 * (n) + 3] = { R(kind, REG, RM, 0, 0, WIDE), M(UOP_ALU_LOADED + (n), REG, 0, 0, WIDE) }, \
	[8 * (n) + 5] = { R(kind, RAX, NONE, 4, 0, WIDE) }, \
	[ROW(GROUP_80, n)] = { M(UOP_ALU_MEMORY + (n), NONE, 1, 0, BYTES) }, \
	[ROW(GROUP_81, n)] = { R(kind, RM, NONE, 4, 0, WIDE), \
			       M(UOP_ALU_MEMORY + (n), NONE, 4, 0, ANY_SIZE) }, \
	[ROW(GROUP_83, n)] = { R(kind, RM, NONE, 1, 0, WIDE), \
			       M(UOP_ALU_MEMORY + (n), NONE, 1, 0, ANY_SIZE) }

#define WITH_REG(name, high, ...) \
	{ R(UOP_##name, RM, REG, 0, high, __VA_ARGS__), \
	  M(UOP_##name##_MEMORY, REG, 0, high, __VA_ARGS__) }

#define WITH_IMMEDIATE(name, imm, high, ...) \
	{ R(UOP_##name, RM, NONE, imm, high, __VA_ARGS__), \
	  M(UOP_##name##_MEMORY, NONE, imm, 0, __VA_ARGS__) }

#define TO_REG(from_register, from_memory, high, ...) \
	{ R(from_register, REG, RM, 0, high, __VA_ARGS__), M(from_memory, REG, 0, high, __VA_ARGS__) }

#define SHIFT(n, kind) \
	[ROW(GROUP_C1, n)] = { R(kind, RM, NONE, 1, 0, WIDE) }, \
	[ROW(GROUP_D1, n)] = { R(kind, RM, ONE, 0, 0, WIDE) }, \
	[ROW(GROUP_D3, n)] = { R(kind, RM, RCX, 0, 0, WIDE) }

#define JUMPS(first, imm) \
	[(first) ... (first) + 3] = { R(UOP_JUMP_IF, NONE, RIP, imm, 0, QUADS) }, \
	[(first) + 4 ... (first) + 5] = { R(UOP_JUMP_IF_ZERO, NONE, RIP, imm, 0, QUADS) }, \
	[(first) + 6 ... (first) + 15] = { R(UOP_JUMP_IF, NONE, RIP, imm, 0, QUADS) }

const struct x86_recipe x86_recipes[X86_RECIPE_OPCODES + 8 * X86_RECIPE_GROUPS][2] = {
	[0x088] = { M(UOP_STORE, REG, 0, HIGH_REG, BYTES) },
	[0x089] = { R(UOP_MOVE, RM, REG, 0, 0, WIDE), M(UOP_STORE, REG, 0, 0, ANY_SIZE) },
	[0x08b] = TO_REG(UOP_MOVE, UOP_LOAD, 0, WIDE),
	[0x08d] = { M(UOP_MOVE, REG, 0, 0, WIDE) },
	[0x0b8 ... 0x0bf] = { R(UOP_MOVE, OPCODE, NONE, 4, 0, { 32, NO_SPARE, NO_SPARE }) },
	[ROW(GROUP_C6, 0)] = { M(UOP_STORE, NONE, 1, 0, BYTES) },
	[ROW(GROUP_C7, 0)] = { R(UOP_MOVE, RM, NONE, 4, 0, WIDE), M(UOP_STORE, NONE, 4, 0, ANY_SIZE) },
	[0x1b6] = TO_REG(UOP_MOVE, UOP_LOAD, HIGH_RM, BYTES),
	[0x1b7] = TO_REG(UOP_MOVE, UOP_LOAD, 0, WORDS),
	[0x1be] = TO_REG(UOP_MOVE_SIGNED, UOP_LOAD_SIGNED, HIGH_RM, SIGNED(8)),
	[0x1bf] = TO_REG(UOP_MOVE_SIGNED, UOP_LOAD_SIGNED, 0, SIGNED(16)),
	[0x063] = TO_REG(UOP_MOVE_SIGNED, UOP_LOAD_SIGNED, 0, SIGNED(32)),
	[0x098] = { R(UOP_MOVE_SIGNED, RAX, RAX, 0, 0, { 48 + X86_UOP_TO_32, 32, NO_SPARE }) },
	[0x11f] = { M(UOP_MOVE, SINK, 0, 0, ANY_SIZE) },
	[0x140 ... 0x14f] = { R(UOP_MOVE_IF, REG, RM, 0, 0, WIDE) },
	[0x190 ... 0x19f] = { R(UOP_SET_IF, RM, NONE, 0, HIGH_RM, BYTES) },
	[0x050 ... 0x057] = { R(UOP_PUSH, NONE, OPCODE, 0, 0, QUADS) },
	[0x058 ... 0x05f] = { R(UOP_POP, OPCODE, NONE, 0, 0, QUADS) },

	ALU(ALU_ADD, UOP_ADD),
	ALU(ALU_OR, UOP_OR),
	ALU(ALU_AND, UOP_AND),
	ALU(ALU_SUB, UOP_SUB),
	ALU(ALU_XOR, UOP_XOR),
	SHIFT(4, UOP_SHIFT_LEFT),
	SHIFT(5, UOP_SHIFT_RIGHT),
	SHIFT(7, UOP_SHIFT_SIGNED),
	[0x1af] = { R(UOP_MULTIPLY, REG, RM, 0, 0, WIDE) },
	[ROW(GROUP_FF, 0)] = { R(UOP_INCREMENT, RM, NONE, 0, 0, WIDE) },
	[ROW(GROUP_FF, 1)] = { R(UOP_DECREMENT, RM, NONE, 0, 0, WIDE) },

	[0x038] = WITH_REG(COMPARE, HIGH_BOTH, BYTES),
	[0x039] = WITH_REG(COMPARE, 0, ANY_SIZE),
	[0x03a] = TO_REG(UOP_COMPARE, UOP_COMPARE_LOADED, HIGH_BOTH, BYTES),
	[0x03b] = TO_REG(UOP_COMPARE, UOP_COMPARE_LOADED, 0, ANY_SIZE),
	[0x03c] = { R(UOP_COMPARE, RAX, NONE, 1, 0, BYTES) },
	[0x03d] = { R(UOP_COMPARE, RAX, NONE, 4, 0, ANY_SIZE) },
	[ROW(GROUP_80, ALU_CMP)] = WITH_IMMEDIATE(COMPARE, 1, HIGH_RM, BYTES),
	[ROW(GROUP_81, ALU_CMP)] = WITH_IMMEDIATE(COMPARE, 4, 0, ANY_SIZE),
	[ROW(GROUP_83, ALU_CMP)] = WITH_IMMEDIATE(COMPARE, 1, 0, ANY_SIZE),
	[0x084] = WITH_REG(TEST, HIGH_BOTH, BYTES),
	[0x085] = WITH_REG(TEST, 0, ANY_SIZE),
	[0x0a8] = { R(UOP_TEST, RAX, NONE, 1, 0, BYTES) },
	[0x0a9] = { R(UOP_TEST, RAX, NONE, 4, 0, ANY_SIZE) },
	[ROW(GROUP_F6, 0)] = WITH_IMMEDIATE(TEST, 1, HIGH_RM, BYTES),
	[ROW(GROUP_F7, 0)] = WITH_IMMEDIATE(TEST, 4, 0, ANY_SIZE),

	JUMPS(0x070, 1),
	JUMPS(0x180, 4),
	[0x0eb] = { R(UOP_JUMP, NONE, RIP, 1, 0, QUADS) },
	[0x0e9] = { R(UOP_JUMP, NONE, RIP, 4, 0, QUADS) },
	[0x0e8] = { R(UOP_CALL, NONE, RIP, 4, 0, QUADS) },
	[0x0c3] = { R(UOP_RETURN, NONE, NONE, 0, 0, QUADS) },
	[ROW(GROUP_FF, 2)] = { R(UOP_CALL_REGISTER, NONE, RM, 0, 0, QUADS),
			       M(UOP_CALL_MEMORY, NONE, 0, 0, QUADS) },
	[ROW(GROUP_FF, 4)] = { R(UOP_JUMP_REGISTER, NONE, RM, 0, 0, QUADS),
			       M(UOP_JUMP_MEMORY, NONE, 0, 0, QUADS) },
};
/* clang-format on */
