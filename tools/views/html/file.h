/* SPDX-License-Identifier: GPL-2.0 */
/* Putting the page together from its parts, which are built into the program. */
#ifndef BRTYPE_TOOLS_VIEWS_HTML_FILE_H
#define BRTYPE_TOOLS_VIEWS_HTML_FILE_H

#include "lib/base.h"

/*
 * Whether a page can go to @path, which may be "-". It cannot replace a
 * recording. Return false after a message.
 */
bool page_file__check(const char *path);

/* An earlier file stays as it is until the new one is whole. Return false after a message. */
bool page_file__write(const char *path, const char *json);

#endif /* BRTYPE_TOOLS_VIEWS_HTML_FILE_H */
