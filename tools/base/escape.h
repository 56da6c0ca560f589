/* SPDX-License-Identifier: GPL-2.0 */
/* Making names from recordings and binaries safe to show. */
#ifndef BRTYPE_TOOLS_BASE_ESCAPE_H
#define BRTYPE_TOOLS_BASE_ESCAPE_H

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

#endif /* BRTYPE_TOOLS_BASE_ESCAPE_H */
