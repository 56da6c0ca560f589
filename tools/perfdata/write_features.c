// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "tools/base/hash.h"
#include "tools/base/version.h"
#include "tools/perfdata/compress.h"
#include "tools/perfdata/write_features.h"

struct listed_file {
	char *path;
	struct build_id id;
	u16 level;
	UT_hash_handle hh;
};

bool features__add_file(struct features *features, const char *path, const struct build_id *id,
			bool kernel)
{
	struct listed_file *file;

	HASH_FIND_STR(features->files, path, file);
	if (!file) {
		file = xcalloc(1, sizeof(*file));
		file->path = xstrdup(path);
		file->id = *id;
		file->level = kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
		HASH_ADD_KEYPTR(hh, features->files, file->path, strlen(path), file);
	}
	return build_id__equal(id, &file->id);
}

static void delete_file(struct listed_file *file)
{
	free(file->path);
	free(file);
}

void features__exit(struct features *features)
{
	HASH_DESTROY(features->files, delete_file);
}

static void put_u32(FILE *out, u32 value)
{
	fwrite(&value, sizeof(value), 1, out);
}

static size_t padded_size(const char *text)
{
	return (strlen(text) / PERFDATA_NAME_ALIGN + 1) * PERFDATA_NAME_ALIGN;
}

static void put_padded(FILE *out, const char *text)
{
	static const char zeros[PERFDATA_NAME_ALIGN];

	fputs(text, out);
	fwrite(zeros, padded_size(text) - strlen(text), 1, out);
}

static void put_string(FILE *out, const char *text)
{
	put_u32(out, padded_size(text));
	put_padded(out, text);
}

static void put_build_ids(FILE *out, const struct features *features)
{
	const struct listed_file *file;

	for (file = features->files; file; file = file->hh.next) {
		struct perfdata_build_id record = {
			.header.misc = file->level | PERFDATA_MISC_BUILD_ID_SIZE,
			.header.size = sizeof(record) + padded_size(file->path),
			.pid = -1,
			.size = file->id.size,
		};

		memcpy(record.id, file->id.bytes, sizeof(record.id));
		fwrite(&record, sizeof(record), 1, out);
		put_padded(out, file->path);
	}
}

static void put_command_line(FILE *out, char *const *argv)
{
	u32 nr = 0;

	while (argv[nr])
		nr++;
	put_u32(out, nr);
	while (*argv)
		put_string(out, *argv++);
}

static void put_event(FILE *out, const struct features *features)
{
	put_u32(out, 1);
	put_u32(out, WRITER_ATTR_SIZE);
	fwrite(&features->attr, WRITER_ATTR_SIZE, 1, out);
	put_u32(out, 0);
	put_string(out, features->name);
}

static bool put_section(FILE *out, const struct features *features, unsigned int feature)
{
	struct utsname machine;

	uname(&machine);
	switch (feature) {
	case PERFDATA_FEATURE_BUILD_ID:
		put_build_ids(out, features);
		return true;
	case PERFDATA_FEATURE_HOSTNAME:
		put_string(out, machine.nodename);
		return true;
	case PERFDATA_FEATURE_OSRELEASE:
		put_string(out, machine.release);
		return true;
	case PERFDATA_FEATURE_VERSION:
		put_string(out, "brtype " BRTYPE_VERSION);
		return true;
	case PERFDATA_FEATURE_ARCH:
		put_string(out, machine.machine);
		return true;
	case PERFDATA_FEATURE_NRCPUS:
		put_u32(out, sysconf(_SC_NPROCESSORS_CONF));
		put_u32(out, sysconf(_SC_NPROCESSORS_ONLN));
		return true;
	case PERFDATA_FEATURE_CMDLINE:
		put_command_line(out, features->argv);
		return true;
	case PERFDATA_FEATURE_EVENT_DESC:
		put_event(out, features);
		return true;
	case PERFDATA_FEATURE_COMPRESSED:
		put_u32(out, 0); /* the version */
		put_u32(out, 1); /* zstd */
		put_u32(out, features->compression);
		put_u32(out, features->compression_ratio);
		put_u32(out, 2 * COMPRESS_BATCH_SIZE);
		return features->compression;
	default:
		return feature == PERFDATA_FEATURE_BRANCH_STACK;
	}
}

bool features__section(const struct features *features, unsigned int feature, void **data,
		       size_t *size)
{
	char *bytes;
	FILE *out = open_memstream(&bytes, size);
	bool known;

	if (!out)
		out_of_memory();
	known = put_section(out, features, feature);
	if (fclose(out))
		out_of_memory();
	if (known)
		*data = bytes;
	else
		free(bytes);
	return known;
}
