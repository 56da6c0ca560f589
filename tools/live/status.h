/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of /proc/PID/status. A @key has the newline before it, and its colon. */
#ifndef BRTYPE_TOOLS_LIVE_STATUS_H
#define BRTYPE_TOOLS_LIVE_STATUS_H

#include "lib/base.h"

/* Return what follows the key, or NULL. */
const char *status__find(const char *text, const char *key);

/* The number in @column of the line, or 0 if there is none. */
u64 status__value(const char *text, const char *key, unsigned int column, int base);

/* How many columns the line has */
unsigned int status__count(const char *text, const char *key);

#endif /* BRTYPE_TOOLS_LIVE_STATUS_H */
