/* SPDX-License-Identifier: GPL-2.0 */
/* Making names from recordings and binaries safe to show. */
#ifndef BRTYPE_TOOLS_BASE_ESCAPE_H
#define BRTYPE_TOOLS_BASE_ESCAPE_H

#include <stdio.h>

/*
 * Return a copy of @raw in which every byte that is not part of a printable
 * character of the current locale reads \xNN. The caller frees it.
 */
char *escape_text(const char *raw);

/*
 * Return @path and @suffix as one word for the shell, which no command takes for an option.
 * The caller frees it.
 */
char *quote_path(const char *path, const char *suffix);

/*
 * Write a field of a format that is the same in every locale: @name, with \xNN for each byte of
 * a control character and each of the @separators.
 */
void put_field(const char *name, const char *separators, FILE *out);

#endif /* BRTYPE_TOOLS_BASE_ESCAPE_H */
