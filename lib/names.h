/* SPDX-License-Identifier: GPL-2.0 */
/* perf's names for branch types. */
#ifndef BRTYPE_LIB_NAMES_H
#define BRTYPE_LIB_NAMES_H

/* @type is a PERF_BR_* value below PERF_BR_MAX. The name has no prefix. */
const char *brt_type_name(unsigned int type);

#endif /* BRTYPE_LIB_NAMES_H */
