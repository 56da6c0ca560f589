// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <stdio.h>
#include <string.h>

#include "tools/binary/build_id.h"
#include "tools/binary/elf_file.h"

void build_id__init(struct build_id *id, const void *bytes, size_t size)
{
	*id = (struct build_id){ .size = min(size, sizeof(id->bytes)) };
	memcpy(id->bytes, bytes, id->size);
}

int build_id__from_elf(struct build_id *id, Elf *elf)
{
	const void *bytes;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	*id = (struct build_id){};
	if (size <= 0)
		return -ENODATA;
	build_id__init(id, bytes, size);
	return 0;
}

int build_id__from_file(struct build_id *id, const char *path)
{
	Elf *elf;
	int err;

	*id = (struct build_id){};
	err = elf_file__open(path, &elf);
	if (err)
		return err;
	err = build_id__from_elf(id, elf);
	elf_end(elf);
	return err;
}

bool build_id__equal(const struct build_id *a, const struct build_id *b)
{
	return !memcmp(a->bytes, b->bytes, sizeof(a->bytes));
}

char *build_id__format(const struct build_id *id, char hex[BUILD_ID_HEX_SIZE])
{
	size_t i;

	hex[0] = '\0';
	for (i = 0; i < id->size; i++)
		sprintf(hex + 2 * i, "%02x", id->bytes[i]);
	return hex;
}
