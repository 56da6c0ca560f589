// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "tools/base/alloc.h"
#include "tools/perfdata/compress.h"
#include "tools/perfdata/format.h"

struct compressor *compressor__new(int level)
{
	struct compressor *compressor = xcalloc(1, sizeof(*compressor));

	compressor->zstd = ZSTD_createCStream();
	if (!compressor->zstd || ZSTD_isError(ZSTD_initCStream(compressor->zstd, level)))
		out_of_memory();
	return compressor;
}

void compressor__delete(struct compressor *compressor)
{
	if (compressor)
		ZSTD_freeCStream(compressor->zstd);
	free(compressor);
}

void compressor__flush(struct compressor *compressor,
		       void (*put)(const void *body, size_t size, void *arg), void *arg)
{
	ZSTD_inBuffer in = { compressor->batch, compressor->size, 0 };
	u8 body[PERFDATA_RECORD_MAX - sizeof(struct perf_event_header)];
	size_t left = in.size;

	while (left || in.pos < in.size) {
		ZSTD_outBuffer out = { body, sizeof(body), 0 };

		left = ZSTD_compressStream2(compressor->zstd, &out, &in, ZSTD_e_flush);
		if (ZSTD_isError(left))
			out_of_memory();
		if (out.pos)
			put(body, out.pos, arg);
		compressor->total_out += out.pos;
	}
	compressor->total_in += in.size;
	compressor->size = 0;
}
