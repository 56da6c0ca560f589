// SPDX-License-Identifier: GPL-2.0
/* Price an order with a script, in the Duktape interpreter. */
#include <duktape.h>

#include "backend.h"

static duk_context *context;

void prepare(void)
{
	context = duk_create_heap_default();
	duk_eval_string(context, "(function (number) {"
				 "  var order = { name: 'n' + number, cents: 0 };"
				 "  for (var i = 0; i <= number % 5; i++)"
				 "    order.cents += Math.max(i * 613 % 97, number);"
				 "  return order.cents + order.name.toUpperCase().length;"
				 "})");
}

unsigned long respond(unsigned int request)
{
	unsigned long response;

	duk_dup_top(context);
	duk_push_uint(context, request);
	duk_call(context, 1);
	response = duk_get_uint(context, -1);
	duk_pop(context);
	return response;
}
