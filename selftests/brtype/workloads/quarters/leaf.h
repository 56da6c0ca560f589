/* SPDX-License-Identifier: GPL-2.0 */
#ifndef QUARTERS_LEAF_H
#define QUARTERS_LEAF_H

#define ROUNDS 20000

void leaf(int rounds);
void never_called(int rounds);

#endif /* QUARTERS_LEAF_H */
