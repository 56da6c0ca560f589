/* SPDX-License-Identifier: GPL-2.0 */
/* How a trip count is shown. */
#ifndef BRTYPE_TOOLS_VIEWS_LOOPS_H
#define BRTYPE_TOOLS_VIEWS_LOOPS_H

#include "tools/analysis/flow/trips.h"
#include "tools/views/table.h"

#define PER_TRIP_MEANING \
	"its instructions for each iteration, with inner loops and without the functions that it calls"
#define TRIPS_MEANING \
	"mean iterations for each time that the loop is entered. ~N is iterations over exits, as stacks are too short for whole visits. >=N is a bound, as there is no fair sample of exits either"

struct cell cell__trips(const struct trips *trips);

#endif /* BRTYPE_TOOLS_VIEWS_LOOPS_H */
