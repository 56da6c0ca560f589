/* SPDX-License-Identifier: GPL-2.0 */
/* Entries from POWER's Branch History Rolling Buffer, as the kernel's driver delivers them. */
#ifndef BRTYPE_ARCH_POWERPC_BHRB_H
#define BRTYPE_ARCH_POWERPC_BHRB_H

#include "lib/entry.h"

brt_decode_entry_fn powerpc_bhrb_decode;

#endif /* BRTYPE_ARCH_POWERPC_BHRB_H */
