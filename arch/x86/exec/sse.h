/* SPDX-License-Identifier: GPL-2.0 */
/* Short cuts past the models, for SSE and AVX moves of up to 128 bits and for scalar doubles. */
#ifndef BRTYPE_ARCH_X86_EXEC_SSE_H
#define BRTYPE_ARCH_X86_EXEC_SSE_H

#include "arch/x86/exec/thread.h"

/* Return whether @op, which is bound to a vector form, has a short cut. */
bool x86_bind_shortcut(struct x86_op *op);

/* Run such an op, or return false with nothing changed if its operands need the model. */
bool x86_take_shortcut(struct x86_thread *t, const struct x86_op *op);

#endif /* BRTYPE_ARCH_X86_EXEC_SSE_H */
