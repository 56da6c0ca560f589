/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers in a recording's byte order, at any alignment, and a parser that stays in bounds. */
#ifndef BRTYPE_TOOLS_BASE_BYTES_H
#define BRTYPE_TOOLS_BASE_BYTES_H

#include <endian.h>
#include <string.h>

#include "lib/base.h"

#define HOST_BIG_ENDIAN (__BYTE_ORDER == __BIG_ENDIAN)

#define DEFINE_LOAD_STORE(bits)                                                  \
	static inline u##bits load##bits(const void *at, bool big_endian)        \
	{                                                                        \
		u##bits value;                                                   \
		memcpy(&value, at, sizeof(value));                               \
		return big_endian ? be##bits##toh(value) : le##bits##toh(value); \
	}                                                                        \
	static inline void store##bits(void *at, u##bits value, bool big_endian) \
	{                                                                        \
		value = big_endian ? htobe##bits(value) : htole##bits(value);    \
		memcpy(at, &value, sizeof(value));                               \
	}

DEFINE_LOAD_STORE(16)
DEFINE_LOAD_STORE(32)
DEFINE_LOAD_STORE(64)

/* The shift of the C bit-field that has @before bits declared before it in its u64. */
static inline unsigned int bitfield_shift(unsigned int before, unsigned int width, bool big_endian)
{
	return big_endian ? 64 - before - width : before;
}

static inline unsigned int bitfield(u64 word, unsigned int before, unsigned int width,
				    bool big_endian)
{
	return word >> bitfield_shift(before, width, big_endian) & (BIT_ULL(width) - 1);
}

/* A read past the end gives 0 or NULL and sets @overrun, so that one test at the end is enough. */
struct parser {
	const u8 *at;
	size_t left;
	bool big_endian;
	bool overrun;
};

static inline const u8 *parser__array(struct parser *parser, u64 count, size_t size)
{
	const u8 *start = parser->at;
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes) || bytes > parser->left) {
		parser->overrun = true;
		parser->left = 0;
		return NULL;
	}
	parser->at += bytes;
	parser->left -= bytes;
	return start;
}

static inline const u8 *parser__bytes(struct parser *parser, u64 size)
{
	return parser__array(parser, size, 1);
}

static inline u32 parser__u32(struct parser *parser)
{
	const u8 *at = parser__bytes(parser, sizeof(u32));

	return at ? load32(at, parser->big_endian) : 0;
}

static inline u64 parser__u64(struct parser *parser)
{
	const u8 *at = parser__bytes(parser, sizeof(u64));

	return at ? load64(at, parser->big_endian) : 0;
}

#endif /* BRTYPE_TOOLS_BASE_BYTES_H */
