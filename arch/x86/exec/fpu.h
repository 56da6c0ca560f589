/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BRTYPE_ARCH_X86_EXEC_FPU_H
#define BRTYPE_ARCH_X86_EXEC_FPU_H

#include "lib/base.h"

struct x86_fpu {
	const u8 *image;
};

#endif /* BRTYPE_ARCH_X86_EXEC_FPU_H */
