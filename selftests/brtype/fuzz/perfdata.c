// SPDX-License-Identifier: GPL-2.0
/* Any bytes as a recording, through each command that reads one. Binaries are under ./root. */
#include "selftests/brtype/fuzz/common/fuzz.h"
#include "selftests/brtype/harness/views.h"
#include "tools/check/file/check.h"
#include "tools/export/export.h"
#include "tools/session/typed_copy.h"
#include "tools/views/report/report.h"

#define SYMFS "root"

static void run_report(const char *path)
{
	static const struct report_options options = { .top = 4 };
	struct profile profile;

	PROMISE(!profile__init(&profile, (struct search_paths){ SYMFS },
			       PROFILE_FLOW | PROFILE_CHAINS));
	if (!profile__add(&profile, path)) {
		profile__print_report(&profile, &options);
		json__print(profile__report_json(&profile, &options));
		print_all_views(&profile, &options);
	}
	profile__exit(&profile);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const struct export_format *const formats[] = { &bolt_format, &gcc_format,
							       &llvm_format, &pprof_format,
							       &folded_format };
	const char *path = fuzz__file(data, size);
	struct binaries binaries;

	run_report(path);
	PROMISE(!binaries__init(&binaries, (struct search_paths){ SYMFS }));
	file_check__run(path, &binaries);
	inject(path, size % 16 ? "-" : "injected.data", &binaries);
	binaries__exit(&binaries);
	export_profile(&(struct export_request){
		formats[size / 8 % ARRAY_SIZE(formats)], &path, 1, { SYMFS }, NULL, "/dev/null" });
	return 0;
}
