/* SPDX-License-Identifier: GPL-2.0 */
/* Advice that came with Linux 5.14, and that older headers lack. */
#ifndef BRTYPE_TOOLS_LIVE_POPULATE_H
#define BRTYPE_TOOLS_LIVE_POPULATE_H

#include <sys/mman.h>

#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ  22
#define MADV_POPULATE_WRITE 23
#endif

#endif /* BRTYPE_TOOLS_LIVE_POPULATE_H */
