// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <pthread.h>

#include "tools/base/hash.h"
#include "tools/record/code_mapping.h"
#include "tools/record/preload/admission.h"
#include "tools/record/preload/code_scan.h"

struct judged_file {
	struct file_version version;
	enum channel_phase answer;
	UT_hash_handle hh;
};

struct judgement {
	pid_t tid;
	enum channel_phase answer;
};

static const char *const system_files[] = { "libc.so.6*", "ld-linux-*.so.*", LIBRARY_FILE "*",
					    NULL };

/* What these generate makes its system calls through glibc. */
static const char *const known_generators[] = {
	"libjvm.so*", "libcoreclr.so*", "libffi.so*", "libpcre2-*", "libluajit-*", "luajit*", NULL,
};

static struct judged_file *judged_files;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool is_among(const char *path, const char *const *patterns)
{
	while (*patterns && fnmatch(*patterns, basename(path), 0))
		patterns++;
	return *patterns;
}

static enum channel_phase scan_file(const struct code_mapping *code, pid_t tid)
{
	struct image *image = code_mapping__open(code, tid);
	enum channel_phase answer = ANSWER_GO_ON;

	/* An emulator passes LD_PRELOAD on to a program for another CPU. */
	if (image &&
	    (image__imports(image, "ptrace") || !fnmatch("qemu-*", basename(code->path), 0)))
		answer = ANSWER_TRACER;
	else if (!image || image__makes_system_calls(image))
		answer = ANSWER_UNSEEN_CALLS;
	/* By then the stacks of other threads cannot be unmapped, and would count against the limit. */
	else if (image__imports(image, "mlockall"))
		answer = ANSWER_STOP;
	image__close(image);
	return answer;
}

static enum channel_phase judge_file(const struct code_mapping *code, pid_t tid)
{
	struct file_version version;
	struct judged_file *file;

	if (!code_mapping__version(code, tid, &version))
		return scan_file(code, tid);
	pthread_mutex_lock(&lock);
	HASH_FIND(hh, judged_files, &version, sizeof(version), file);
	pthread_mutex_unlock(&lock);
	if (file)
		return file->answer;
	/* Two threads may both add it, which does no harm. */
	file = xcalloc(1, sizeof(*file));
	file->version = version;
	file->answer = scan_file(code, tid);
	pthread_mutex_lock(&lock);
	HASH_ADD(hh, judged_files, version, sizeof(version), file);
	pthread_mutex_unlock(&lock);
	return file->answer;
}

/* Code that is in no file has come through a wrapper, or with a file that is refused. */
static void judge_mapping(const struct vma *vma, const char *name, void *arg)
{
	struct judgement *judgement = arg;
	enum channel_phase answer;

	if (!(vma->access & BRT_EXEC) || !vma->inode || vma->shared ||
	    judgement->answer > ANSWER_STOP || is_among(name, system_files))
		return;
	answer = judge_file(&(struct code_mapping){ *vma, (char *)name }, judgement->tid);
	if (answer != ANSWER_GO_ON)
		judgement->answer = answer;
}

enum channel_phase admission__judge_files(pid_t tid, struct maps *maps)
{
	struct judgement judgement = { tid, ANSWER_GO_ON };

	return maps__visit(maps, judge_mapping, &judgement) ? ANSWER_UNSEEN_CALLS :
							      judgement.answer;
}

enum channel_phase admission__judge_generator(const char *path)
{
	return is_among(path, known_generators) ? ANSWER_GO_ON : ANSWER_STOP;
}
