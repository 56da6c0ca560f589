// SPDX-License-Identifier: GPL-2.0
/* Data processing in the general registers. */
#include "arch/arm64/exec/op.h"
#include "lib/lanes.h"
#include "lib/int128.h"

#define DIVIDE_WORK   20
#define CRC_BYTE_WORK 70

enum shift {
	LSL,
	LSR,
	ASR,
	ROR,
};

static unsigned int width(const struct arm64_op *op)
{
	return 8 * op->size;
}

static u64 get_n(struct arm64_thread *t, const struct arm64_op *op)
{
	return arm64_get(t, op->rn, op->size);
}

static u64 get_m(struct arm64_thread *t, const struct arm64_op *op)
{
	return arm64_get(t, op->rm, op->size);
}

static void set_d(struct arm64_thread *t, const struct arm64_op *op, u64 value)
{
	arm64_set(t, op->rd, op->size, value);
}

/* Where Rd can be the stack pointer, the variant that sets the flags has zero instead. */
static void set_d_or_sp(struct arm64_thread *t, const struct arm64_op *op, u64 value, bool flags)
{
	if (flags)
		set_d(t, op, value);
	else
		arm64_set_sp(t, op->rd, op->size, value);
}

static bool sign_of(const struct arm64_op *op, u64 value)
{
	return value >> (width(op) - 1) & 1;
}

static unsigned int result_flags(const struct arm64_op *op, u64 result)
{
	return sign_of(op, result) * FLAG_N | !(result & brt_size_mask(op->size)) * FLAG_Z;
}

static u64 shift(const struct arm64_op *op, u64 value, enum shift kind, unsigned int count)
{
	if (kind == LSL)
		return value << count;
	if (kind == LSR)
		return value >> count;
	if (kind == ASR)
		return brt_sign_extend(value, op->size) >> count;
	return brt_rotate_right(value, count, op->size);
}

static u64 shifted_m(struct arm64_thread *t, const struct arm64_op *op)
{
	unsigned int count = arm64_field(op, 15, 10);

	if (!arm64_require(t, count < width(op)))
		return 0;
	return shift(op, get_m(t, op), arm64_field(op, 23, 22), count);
}

/* Bit 30 makes it a subtraction, and bit 29 sets the flags. */
static u64 sum_with_carry(struct arm64_thread *t, const struct arm64_op *op, u64 a, u64 b,
			  bool carry)
{
	u64 result;

	b ^= -(u64)arm64_bit(op, 30);
	result = a + b + carry;
	if (arm64_bit(op, 29))
		t->nzcv = result_flags(op, result) |
			  sign_of(op, (a & b) | ((a | b) & ~result)) * FLAG_C |
			  sign_of(op, (a ^ result) & (b ^ result)) * FLAG_V;
	return result;
}

static u64 sum(struct arm64_thread *t, const struct arm64_op *op, u64 a, u64 b)
{
	return sum_with_carry(t, op, a, b, arm64_bit(op, 30));
}

static void add_with_sp(struct arm64_thread *t, const struct arm64_op *op, u64 b)
{
	set_d_or_sp(t, op, sum(t, op, arm64_get_sp(t, op->rn, op->size), b), arm64_bit(op, 29));
}

static void add_immediate(struct arm64_thread *t, const struct arm64_op *op)
{
	add_with_sp(t, op, arm64_field(op, 21, 10) << 12 * arm64_bit(op, 22));
}

static void add_extended(struct arm64_thread *t, const struct arm64_op *op)
{
	unsigned int count = arm64_field(op, 12, 10);

	arm64_require(t, count <= 4);
	add_with_sp(t, op, arm64_extended(t, op) << count);
}

static void add_shifted(struct arm64_thread *t, const struct arm64_op *op)
{
	arm64_require(t, arm64_field(op, 23, 22) != ROR);
	set_d(t, op, sum(t, op, get_n(t, op), shifted_m(t, op)));
}

static void add_carry(struct arm64_thread *t, const struct arm64_op *op)
{
	set_d(t, op, sum_with_carry(t, op, get_n(t, op), get_m(t, op), arm64_flags(t) & FLAG_C));
}

static void compare_if(struct arm64_thread *t, const struct arm64_op *op)
{
	if (arm64_condition(t, arm64_field(op, 15, 12)))
		sum(t, op, get_n(t, op), arm64_bit(op, 11) ? op->rm : get_m(t, op));
	else
		t->nzcv = arm64_field(op, 3, 0);
}

static void select_if(struct arm64_thread *t, const struct arm64_op *op)
{
	if (arm64_condition(t, arm64_field(op, 15, 12)))
		set_d(t, op, get_n(t, op));
	else
		set_d(t, op, (get_m(t, op) ^ -(u64)arm64_bit(op, 30)) + arm64_bit(op, 10));
}

static u64 logic(struct arm64_thread *t, const struct arm64_op *op, u64 b)
{
	unsigned int opc = arm64_field(op, 30, 29);
	u64 a = get_n(t, op);

	if (opc == 3)
		t->nzcv = result_flags(op, a & b);
	return opc == 1 ? a | b : opc == 2 ? a ^ b : a & b;
}

static void logic_shifted(struct arm64_thread *t, const struct arm64_op *op)
{
	set_d(t, op, logic(t, op, shifted_m(t, op) ^ -(u64)arm64_bit(op, 21)));
}

static u64 low_ones(unsigned int count)
{
	return ~0ULL >> (64 - count);
}

/* The immediate is a rotated run of ones, repeated every 2 to 64 bits. */
static void logic_immediate(struct arm64_thread *t, const struct arm64_op *op)
{
	unsigned int imms = arm64_field(op, 15, 10), immr = arm64_field(op, 21, 16);
	unsigned int period = 1U << (31 - __builtin_clz(arm64_bit(op, 22) << 6 | (imms ^ 63) | 1));
	unsigned int run = (imms & (period - 1)) + 1;
	u64 mask;

	if (!arm64_require(t, period <= width(op) && run < period))
		return;
	for (mask = low_ones(run); period < 64; period *= 2)
		mask |= mask << period;
	mask = brt_rotate_right(mask, immr, 8);
	set_d_or_sp(t, op, logic(t, op, mask), arm64_field(op, 30, 29) == 3);
}

static void address(struct arm64_thread *t, const struct arm64_op *op)
{
	u64 offset = arm64_signed_field(op, 23, 5) * 4 + arm64_field(op, 30, 29);
	unsigned int page = 12 * arm64_bit(op, 31);

	arm64_set(t, op->rd, 8, ((t->base.ip >> page) + offset) << page);
}

static void move_wide(struct arm64_thread *t, const struct arm64_op *op)
{
	unsigned int position = 16 * arm64_field(op, 22, 21);
	u64 value = (u64)arm64_field(op, 20, 5) << position;

	arm64_require(t, position < width(op));
	if (arm64_bit(op, 29))
		value |= arm64_get(t, op->rd, 8) & ~(0xffffULL << position);
	set_d(t, op, arm64_bit(op, 30) ? value : ~value);
}

static void move_field(struct arm64_thread *t, const struct arm64_op *op)
{
	unsigned int imms = arm64_field(op, 15, 10), immr = arm64_field(op, 21, 16);
	unsigned int from = imms >= immr ? immr : 0, to = imms >= immr ? 0 : width(op) - immr;
	unsigned int bits = imms - from + 1;
	u64 value = get_n(t, op) >> from, rest = 0;

	if (!arm64_require(t, arm64_bit(op, 22) == arm64_bit(op, 31) && (imms | immr) < width(op)))
		return;
	if (arm64_bit(op, 29))
		rest = arm64_get(t, op->rd, 8);
	else if (!arm64_bit(op, 30))
		rest = (u64)sign_extend64(value, bits - 1) << to;
	set_d(t, op, brt_select_bits(low_ones(bits) << to, value << to, rest));
}

static void extract(struct arm64_thread *t, const struct arm64_op *op)
{
	unsigned int lsb = arm64_field(op, 15, 10);

	set_d(t, op, get_m(t, op) >> lsb | get_n(t, op) << 1 << (width(op) - 1 - lsb));
}

static void shift_variable(struct arm64_thread *t, const struct arm64_op *op)
{
	set_d(t, op,
	      shift(op, get_n(t, op), arm64_field(op, 11, 10), get_m(t, op) & (width(op) - 1)));
}

static void divide_unsigned(struct arm64_thread *t, const struct arm64_op *op)
{
	u64 divisor = get_m(t, op);

	brt_charge(&t->base, DIVIDE_WORK);
	t->base.mem.delay += BRT_DIVIDE_TIME;
	set_d(t, op, divisor ? get_n(t, op) / divisor : 0);
}

static void divide_signed(struct arm64_thread *t, const struct arm64_op *op)
{
	s64 dividend = brt_sign_extend(get_n(t, op), op->size);
	s64 divisor = brt_sign_extend(get_m(t, op), op->size);

	brt_charge(&t->base, DIVIDE_WORK);
	t->base.mem.delay += BRT_DIVIDE_TIME;
	if (divisor == -1)
		set_d(t, op, -(u64)dividend);
	else
		set_d(t, op, divisor ? dividend / divisor : 0);
}

static void accumulate(struct arm64_thread *t, const struct arm64_op *op, u64 product)
{
	set_d(t, op, arm64_get(t, op->ra, op->size) + (arm64_bit(op, 15) ? -product : product));
}

static void multiply(struct arm64_thread *t, const struct arm64_op *op)
{
	accumulate(t, op, get_n(t, op) * get_m(t, op));
}

static void multiply_long(struct arm64_thread *t, const struct arm64_op *op)
{
	u64 a = arm64_get(t, op->rn, 4), b = arm64_get(t, op->rm, 4);

	accumulate(t, op, arm64_bit(op, 23) ? a * b : (u64)((s64)(s32)a * (s32)b));
}

static void multiply_high(struct arm64_thread *t, const struct arm64_op *op)
{
	u64 a = get_n(t, op), b = get_m(t, op);

	set_d(t, op, (arm64_bit(op, 23) ? (u128)a * b : brt_mul_signed(a, b)) >> 64);
}

static void checksum(struct arm64_thread *t, const struct arm64_op *op)
{
	unsigned int size = 1 << arm64_field(op, 11, 10);

	arm64_require(t, (size == 8) == (op->size == 8));
	brt_charge(&t->base, size * CRC_BYTE_WORK);
	arm64_set(t, op->rd, 4,
		  brt_crc32(get_n(t, op), get_m(t, op), size,
			    arm64_bit(op, 12) ? BRT_CRC32C : BRT_CRC32));
}

static void reverse_bytes(struct arm64_thread *t, const struct arm64_op *op)
{
	set_d(t, op, brt_lanes_reverse(get_n(t, op), 8, 8 << arm64_field(op, 11, 10)));
}

static void reverse_bits(struct arm64_thread *t, const struct arm64_op *op)
{
	set_d(t, op, brt_lanes_reverse(get_n(t, op), 1, width(op)));
}

static void count_leading(struct arm64_thread *t, const struct arm64_op *op)
{
	set_d(t, op, arm64_count_leading(get_n(t, op), op->size, arm64_bit(op, 10)));
}

static void invert_carry(struct arm64_thread *t, const struct arm64_op *op)
{
	t->nzcv = arm64_flags(t) ^ FLAG_C;
}

const struct arm64_form arm64_integer_forms[] = {
	FORM(0x1f000000, 0x10000000, address), /* adr, adrp */
	FORM(0x1f800000, 0x11000000, add_immediate), /* add, adds, sub, subs */
	FORM(0x1f200000, 0x0b000000, add_shifted),
	FORM(0x1fe00000, 0x0b200000, add_extended),
	FORM(0x1fe0fc00, 0x1a000000, add_carry), /* adc, adcs, sbc, sbcs */
	FORM(0x3fe00800, 0x1a800000, select_if), /* csel, csinc, csinv, csneg */
	FORM(0x3fe00410, 0x3a400000, compare_if), /* ccmn, ccmp */
	FORM(0x1f800000, 0x12000000, logic_immediate), /* and, orr, eor, ands */
	FORM(0x1f000000, 0x0a000000, logic_shifted), /* those, and bic, orn, eon, bics */

	FORM(0x3f800000, 0x12800000, move_wide), /* movn, movz */
	FORM(0x7f800000, 0x72800000, move_wide), /* movk */
	FORM(0x3f800000, 0x13000000, move_field), /* sbfm, ubfm */
	FORM(0x7f800000, 0x33000000, move_field), /* bfm */
	FORM(0xffe08000, 0x13800000, extract),
	FORM(0xffe00000, 0x93c00000, extract),
	FORM(0x7fe0f000, 0x1ac02000, shift_variable), /* lslv, lsrv, asrv, rorv */

	FORM(0x7fe00000, 0x1b000000, multiply), /* madd, msub */
	FORM(0xff600000, 0x9b200000, multiply_long), /* smaddl, smsubl, umaddl, umsubl */
	FORM(0xff60fc00, 0x9b407c00, multiply_high), /* smulh, umulh */
	FORM(0x7fe0fc00, 0x1ac00800, divide_unsigned),
	FORM(0x7fe0fc00, 0x1ac00c00, divide_signed),
	FORM(0x7fe0e000, 0x1ac04000, checksum, .hwcap = HWCAP_CRC32),

	FORM(0x7ffffc00, 0x5ac00000, reverse_bits),
	FORM(0x7ffffc00, 0x5ac00400, reverse_bytes), /* rev16 */
	FORM(0x7ffffc00, 0x5ac00800, reverse_bytes), /* rev32 */
	FORM(0xfffffc00, 0xdac00c00, reverse_bytes), /* rev64 */
	FORM(0x7ffff800, 0x5ac01000, count_leading), /* clz, cls */
	FORM(0xffffffff, 0xd500401f, invert_carry, .hwcap = HWCAP_FLAGM),
	{},
};
