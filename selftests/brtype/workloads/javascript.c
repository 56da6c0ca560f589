// SPDX-License-Identifier: GPL-2.0
/* javascript ROUNDS SCRIPT: call the script's round() so many times, in the Duktape interpreter. */
#include <duktape.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	static char text[1 << 16];
	FILE *script = argc == 3 ? fopen(argv[2], "r") : NULL;
	duk_context *context = duk_create_heap_default();

	if (!script || !fread(text, 1, sizeof(text) - 1, script))
		return 2;
	duk_eval_string_noresult(context, text);
	for (long rounds = atol(argv[1]); rounds > 0; rounds--) {
		duk_eval_string(context, "round()");
		puts(duk_to_string(context, -1));
		duk_pop(context);
	}
	return 0;
}
