// SPDX-License-Identifier: GPL-2.0
#include <sys/utsname.h>
#include <unistd.h>

#include "tools/base/version.h"
#include "tools/perfdata/compress.h"
#include "tools/perfdata/write_features.h"

static void put_u32(struct blob *out, u32 value)
{
	blob__append(out, &value, sizeof(value));
}

static void put_string(struct blob *out, const char *text)
{
	size_t start = out->size, size;

	put_u32(out, 0);
	size = blob__append_name(out, text);
	store32(out->bytes + start, size, HOST_BIG_ENDIAN);
}

static void put_command_line(struct blob *out, char *const *argv)
{
	u32 nr = 0;

	while (argv[nr])
		nr++;
	put_u32(out, nr);
	while (*argv)
		put_string(out, *argv++);
}

static void put_event(struct blob *out, const struct features *features)
{
	put_u32(out, 1);
	put_u32(out, WRITER_ATTR_SIZE);
	blob__append(out, &features->attr, WRITER_ATTR_SIZE);
	put_u32(out, 0);
	put_string(out, features->name);
}

void features__set_compression(const struct features *features, struct sections *sections,
			       u32 ratio)
{
	/* The version, zstd, its level, the ratio and the size of a buffer */
	const u32 words[] = { 0, 1, features->compression, ratio, 2 * COMPRESS_BATCH_SIZE };
	struct blob *out = &sections->features[PERFDATA_FEATURE_COMPRESSED];

	out->size = 0;
	if (features->compression)
		blob__append(out, words, sizeof(words));
}

void features__describe(const struct features *features, struct sections *sections)
{
	struct blob *out = sections->features;
	struct utsname machine;

	sections->big_endian = HOST_BIG_ENDIAN;
	sections->data_offset = sizeof(struct perfdata_file_header) + WRITER_ATTR_SIZE +
				sizeof(struct perfdata_section);
	sections__add_event(sections, &features->attr, WRITER_ATTR_SIZE, NULL, 0);
	uname(&machine);
	blob__append(&out[PERFDATA_FEATURE_BUILD_ID], NULL, 0);
	put_string(&out[PERFDATA_FEATURE_HOSTNAME], machine.nodename);
	put_string(&out[PERFDATA_FEATURE_OSRELEASE], machine.release);
	put_string(&out[PERFDATA_FEATURE_VERSION], "brtype " BRTYPE_VERSION);
	put_string(&out[PERFDATA_FEATURE_ARCH], machine.machine);
	put_u32(&out[PERFDATA_FEATURE_NRCPUS], sysconf(_SC_NPROCESSORS_CONF));
	put_u32(&out[PERFDATA_FEATURE_NRCPUS], sysconf(_SC_NPROCESSORS_ONLN));
	put_command_line(&out[PERFDATA_FEATURE_CMDLINE], features->argv);
	put_event(&out[PERFDATA_FEATURE_EVENT_DESC], features);
	blob__append(&out[PERFDATA_FEATURE_BRANCH_STACK], NULL, 0);
	features__set_compression(features, sections, 0);
}
