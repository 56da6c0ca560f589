/* SPDX-License-Identifier: GPL-2.0 */
/* A walk over every instruction of an ELF file. */
#ifndef BRTYPE_TOOLS_BINARY_SWEEP_H
#define BRTYPE_TOOLS_BINARY_SWEEP_H

#include "tools/binary/image.h"

typedef void sweep_fn(u64 address, const struct brt_insn *insn);

/*
 * Visit the code sections in the file's order, or without sections the code
 * segments. The image must have a CPU. Return false if there is no code.
 */
bool image__sweep(const struct image *image, sweep_fn *visit);

#endif /* BRTYPE_TOOLS_BINARY_SWEEP_H */
