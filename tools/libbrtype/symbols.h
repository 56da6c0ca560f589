/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding functions without dlsym(), which takes the dynamic linker's lock, allocates, and clears
 * the program's dlerror(). It also spares the library a need for any new version of glibc.
 */
#ifndef BRTYPE_TOOLS_LIBBRTYPE_SYMBOLS_H
#define BRTYPE_TOOLS_LIBBRTYPE_SYMBOLS_H

#include "lib/base.h"

/* The library is built with hidden symbols. */
#define EXPORTED __attribute__((visibility("default")))

/* As dlsym(RTLD_NEXT, @name) */
void *symbols__next(const char *name);

/*
 * Whether the program's calls of @name reach the library first and then libc, and that libc is
 * one with threads built in, as it is since glibc 2.34.
 */
bool symbols__is_only_wrapper(const char *name);

/* The number of loaded objects, and the path by which this one was loaded */
unsigned int symbols__nr_objects(void);
const char *symbols__own_path(void);

/* As getauxval(), but it leaves errno alone */
u64 symbols__auxval(unsigned long type);

#endif /* BRTYPE_TOOLS_LIBBRTYPE_SYMBOLS_H */
