// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "tools/base/alloc.h"
#include "tools/binary/die.h"

/* Damaged entries can refer to each other. */
#define MAX_REFERENCES 16
#define MAX_SCOPES     64

u64 die__number(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? 0 : value;
}

const char *die__string(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

Dwarf_Die die__declaration(Dwarf_Die *function)
{
	Dwarf_Die die = *function, next;
	Dwarf_Attribute attribute;
	unsigned int i;

	for (i = 0; i < MAX_REFERENCES; i++, die = next)
		if (!dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute) ?:
					       dwarf_attr(&die, DW_AT_specification, &attribute),
				       &next))
			break;
	return die;
}

static bool is_class(Dwarf_Die *die)
{
	int tag = dwarf_tag(die);

	return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

/* Step from @scope to the child that holds @die, and count the classes with no name up to that. */
static bool enter(Dwarf_Die *scope, const Dwarf_Die *die, unsigned int *nr_unnamed)
{
	Dwarf_Die next;

	*nr_unnamed = 0;
	if (dwarf_child(scope, &next))
		return false;
	do {
		*scope = next;
		*nr_unnamed += is_class(scope) && !dwarf_diename(scope);
	} while (!dwarf_siblingof(scope, &next) && next.addr <= die->addr);
	return true;
}

/* Frees @outer, which may be NULL. */
static char *nest(char *outer, const char *inner)
{
	char *name = outer ? xasprintf("%s::%s", outer, inner) : xstrdup(inner);

	free(outer);
	return name;
}

/* NOLINTNEXTLINE(misc-no-recursion): @budget bounds it. */
static char *qualify(Dwarf_Die *die, unsigned int *budget)
{
	const char *own = dwarf_diename(die) ?: "";
	unsigned int nr_unnamed;
	char *name = NULL;
	Dwarf_Die scope;

	if (!dwarf_diecu(die, &scope, NULL, NULL))
		return xstrdup(own);
	while (*budget && enter(&scope, die, &nr_unnamed) && scope.addr != die->addr) {
		Dwarf_Die declaration = die__declaration(&scope);
		const char *part = dwarf_diename(&scope);
		char *unnamed;

		--*budget;
		if (declaration.addr != scope.addr && dwarf_diename(&declaration)) {
			free(name);
			name = qualify(&declaration, budget);
		} else if (part || dwarf_tag(&scope) == DW_TAG_namespace) {
			name = nest(name, part ?: "(anonymous namespace)");
		} else if (is_class(&scope)) {
			unnamed = xasprintf("{%s#%u}",
					    strncmp(own, "operator()", strlen("operator()")) ?
						    "unnamed type" :
						    "lambda",
					    nr_unnamed);
			name = nest(name, unnamed);
			free(unnamed);
		}
	}
	return nest(name, own);
}

char *die__qualified_name(Dwarf_Die *declaration)
{
	unsigned int budget = MAX_SCOPES;

	return qualify(declaration, &budget);
}
