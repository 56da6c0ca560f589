/* SPDX-License-Identifier: GPL-2.0 */
/* Instruction words from bytes of any alignment. */
#ifndef BRTYPE_LIB_BYTES_H
#define BRTYPE_LIB_BYTES_H

#include "lib/base.h"

static inline u16 brt_load_be16(const u8 *bytes)
{
	return bytes[0] << 8 | bytes[1];
}

static inline u32 brt_load_be32(const u8 *bytes)
{
	return (u32)brt_load_be16(bytes) << 16 | brt_load_be16(bytes + 2);
}

static inline u32 brt_load_le32(const u8 *bytes)
{
	return (u32)bytes[3] << 24 | bytes[2] << 16 | bytes[1] << 8 | bytes[0];
}

#endif /* BRTYPE_LIB_BYTES_H */
