/* SPDX-License-Identifier: GPL-2.0 */
/* Entries from Intel's LBR and AMD's BRS and LbrExtV2, as the kernel's drivers deliver them. */
#ifndef BRTYPE_ARCH_X86_LBR_H
#define BRTYPE_ARCH_X86_LBR_H

#include "lib/entry.h"

brt_decode_entry_fn x86_lbr_decode;

#endif /* BRTYPE_ARCH_X86_LBR_H */
