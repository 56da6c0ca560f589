/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How long the CPU would take for the code that is interpreted. Ticks fall evenly in time, so
 * entries follow how often branches run only if every stack covers the same stretch of it.
 *
 * The unit is the time of a simple instruction. Each takes one, and these come on top.
 */
#ifndef BRTYPE_LIB_TIME_H
#define BRTYPE_LIB_TIME_H

#define BRT_TIME_PER_NS 8

#define BRT_BRANCH_TIME 8
#define BRT_CLOCK_TIME	100

/* The first use of each line of data */
#define BRT_LINE_TIME 400

/* The first use of each block */
#define BRT_BLOCK_TIME 1500

#endif /* BRTYPE_LIB_TIME_H */
