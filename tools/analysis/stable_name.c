// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "tools/analysis/stable_name.h"

int name__base_length(const char *name)
{
	static const char *const suffixes[] = { ".cold",     ".constprop", ".isra",   ".llvm.",
						".lto_priv", ".part",	   ".__uniq." };
	size_t i, len = strlen(name);

	for (i = 0; i < ARRAY_SIZE(suffixes); i++) {
		const char *at = strstr(name, suffixes[i]);

		if (at)
			len = min(len, (size_t)(at - name));
	}
	return len;
}

/*
 * Rust's names have a hash that changes with the crate's version, its dependencies and the compiler.
 * The older form has it at the end, and the newer one after each crate's name.
 */
bool symbol__has_rust_name(const struct symbol *symbol)
{
	const char *hash = strstr(symbol->raw_name, "17h");

	while (hash && (strspn(hash + 3, "0123456789abcdef") != 16 || hash[19] != 'E'))
		hash = strstr(hash + 1, "17h");
	return hash || !strncmp(symbol->raw_name, "_R", 2);
}

const char *symbol__stable_name(struct symbol *symbol)
{
	return symbol__has_rust_name(symbol) ? symbol__name(symbol) : symbol->raw_name;
}
