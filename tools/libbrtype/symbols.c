// SPDX-License-Identifier: GPL-2.0
/* A search ends at libc at the latest, and nothing that was loaded before that is ever unloaded. */
#include <errno.h>
#include <link.h>
#include <string.h>

#include "tools/libbrtype/symbols.h"

#define VERSION_IS_HIDDEN 0x8000

/* The dynamic linker has made most such addresses absolute, but not those of the vDSO. */
static const void *find_table(const struct link_map *object, Elf64_Sxword tag)
{
	const Elf64_Dyn *entry;

	for (entry = object->l_ld; entry && entry->d_tag; entry++)
		if (entry->d_tag == tag)
			return (const u8 *)entry->d_un.d_ptr +
			       (entry->d_un.d_ptr < object->l_addr ? object->l_addr : 0);
	return NULL;
}

static void *function_at(const struct link_map *object, u32 index, const char *name)
{
	const Elf64_Sym *symbol = (const Elf64_Sym *)find_table(object, DT_SYMTAB) + index;
	const char *names = find_table(object, DT_STRTAB);
	const u16 *versions = find_table(object, DT_VERSYM);

	if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC ||
	    (versions && (versions[index] & VERSION_IS_HIDDEN)) ||
	    strcmp(name, names + symbol->st_name) != 0)
		return NULL;
	return (u8 *)object->l_addr + symbol->st_value;
}

/* The table has the numbers of buckets, unhashed symbols and filter words, and then those. */
static void *find_by_hash(const struct link_map *object, const u32 *table, const char *name)
{
	const u32 *buckets = table + 4 + 2 * table[2], *chain = buckets + table[0] - table[1];
	void *found = NULL;
	u32 hash = 5381, index;
	const char *at;

	for (at = name; *at; at++)
		hash = hash * 33 + (u8)*at;
	for (index = buckets[hash % table[0]]; index && !found; index++) {
		if ((chain[index] | 1) == (hash | 1))
			found = function_at(object, index, name);
		if (chain[index] & 1)
			break;
	}
	return found;
}

static void *find_in(const struct link_map *object, const char *name)
{
	const u32 *table = find_table(object, DT_GNU_HASH);
	void *found = NULL;
	u32 index;

	if (table)
		return find_by_hash(object, table, name);
	/* The second word of the older table is the number of symbols. */
	table = find_table(object, DT_HASH);
	for (index = 0; table && index < table[1] && !found; index++)
		found = function_at(object, index, name);
	return found;
}

static const struct link_map *find_owner(const struct link_map *object, const char *name)
{
	while (object && !find_in(object, name))
		object = object->l_next;
	return object;
}

static const struct link_map *own_object(void)
{
	const struct link_map *object = _r_debug.r_map;

	while (object && object->l_ld != _DYNAMIC)
		object = object->l_next;
	return object;
}

/* After dlopen() or dlmopen(), no libc may follow the library in the list. */
void *symbols__next(const char *name)
{
	const struct link_map *own = own_object();
	const struct link_map *next = own ? find_owner(own->l_next, name) : NULL;

	next = next ?: find_owner(_r_debug.r_map, name);
	return next && next != own ? find_in(next, name) : NULL;
}

bool symbols__is_only_wrapper(const char *name)
{
	const struct link_map *own = own_object(), *next;

	if (!own || find_owner(_r_debug.r_map, name) != own)
		return false;
	next = find_owner(own->l_next, name);
	return next && find_in(next, "__register_atfork") && find_in(next, "pthread_create");
}

unsigned int symbols__nr_objects(void)
{
	const struct link_map *object;
	unsigned int nr = 0;

	for (object = _r_debug.r_map; object; object = object->l_next)
		nr++;
	return nr;
}

const char *symbols__own_path(void)
{
	const struct link_map *own = own_object();

	return own ? own->l_name : "";
}

u64 symbols__auxval(unsigned long type)
{
	unsigned long (*getauxval)(unsigned long type) = symbols__next("getauxval");
	int error = errno;
	u64 value = getauxval ? getauxval(type) : 0;

	errno = error;
	return value;
}
