/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's basic types and macros, for code that is built into both the module and the tools. */
#ifndef BRTYPE_LIB_BASE_H
#define BRTYPE_LIB_BASE_H

#include <linux/errno.h>
#include <linux/types.h>

#ifdef __KERNEL__
#include <linux/bitops.h>
#include <linux/build_bug.h>
#include <linux/kernel.h>
#else /* !__KERNEL__ */
#include <stdbool.h>
#include <stddef.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s8 s8;
typedef __s16 s16;
typedef __s32 s32;
typedef __s64 s64;

#define ARRAY_SIZE(array)		(sizeof(array) / sizeof((array)[0]))
#define BIT(n)				(1UL << (n))
#define BIT_ULL(n)			(1ULL << (n))
#define GENMASK_ULL(high, low)		((~0ULL << (low)) & (~0ULL >> (63 - (high))))
#define container_of(ptr, type, member) ((type *)((char *)(ptr)-offsetof(type, member)))
#define likely(x)			__builtin_expect(!!(x), 1)
#define unlikely(x)			__builtin_expect(!!(x), 0)
/* The kernel's uapi headers make this a mere hint. */
#undef __always_inline
#define __always_inline	       inline __attribute__((__always_inline__))
#define fallthrough	       __attribute__((__fallthrough__))
#define __aligned(n)	       __attribute__((__aligned__(n)))
#define __printf(format, args) __attribute__((__format__(__printf__, format, args)))
#define min(a, b)                                  \
	({                                         \
		__auto_type _min_a = (a);          \
		__auto_type _min_b = (b);          \
		_min_a < _min_b ? _min_a : _min_b; \
	})
#define max(a, b)                                  \
	({                                         \
		__auto_type _max_a = (a);          \
		__auto_type _max_b = (b);          \
		_max_a > _max_b ? _max_a : _max_b; \
	})

/* @index is the position of the sign bit. */
static inline s64 sign_extend64(u64 value, int index)
{
	return (s64)(value << (63 - index)) >> (63 - index);
}

static inline unsigned long hweight64(u64 value)
{
	return __builtin_popcountll(value);
}
#endif /* __KERNEL__ */

#endif /* BRTYPE_LIB_BASE_H */
