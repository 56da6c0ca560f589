/* SPDX-License-Identifier: GPL-2.0 */
/* Where in the source an instruction comes from. All that is read of DWARF is read through this. */
#ifndef BRTYPE_TOOLS_BINARY_SOURCE_MAP_H
#define BRTYPE_TOOLS_BINARY_SOURCE_MAP_H

#include <time.h>

#include "tools/binary/source_frame.h"
#include "tools/binary/symbols.h"

/**
 * struct source_line - of one instruction
 * @file: its path when it was compiled
 * @number: from 1
 * @md5: the 16 bytes of the file's checksum, or NULL
 * @built: when the binary was last written
 */
struct source_line {
	const char *file;
	unsigned int number;
	const u8 *md5;
	struct timespec built;
};

/* @producer names the compiler, or is "". */
struct source_unit {
	const char *producer;
	bool has_discriminators;
};

struct source_statement {
	const char *file;
	unsigned int line;
	unsigned int column;
	unsigned int discriminator;
};

DEFINE_ARRAY(source_statements, struct source_statement);

struct source_map;

/* Both arguments must outlive the result, and all strings last as long as it does. */
struct source_map *source_map__new(struct debug_info *info, const struct symbols *symbols);
void source_map__delete(struct source_map *map);

/* Whether there is DWARF that describes code, or else Go's table */
bool source_map__has_lines(const struct source_map *map);

/* These return false if nothing is known of @address. */
bool source_map__unit(struct source_map *map, u64 address, struct source_unit *unit);
bool source_map__line(struct source_map *map, u64 address, struct source_line *line);

/*
 * Replace @frames by those of @address, innermost first. Where those tables have no function the symbol
 * gives one frame, and without that there is none.
 */
void source_map__frames(struct source_map *map, u64 address, struct source_frames *frames);

/* Replace @statements by those that begin at @address, which need have no instruction of their own. */
void source_map__statements(struct source_map *map, u64 address,
			    struct source_statements *statements);

#endif /* BRTYPE_TOOLS_BINARY_SOURCE_MAP_H */
