/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Calling contexts as LLVM names them: "main:3 @ parse:2.1 @ next". Each caller has the line of its
 * call, counted from the function's start, and any discriminator. Inlined calls are among them.
 */
#ifndef BRTYPE_TOOLS_EXPORT_LLVM_CONTEXT_H
#define BRTYPE_TOOLS_EXPORT_LLVM_CONTEXT_H

#include <stdio.h>

#include "tools/analysis/call_tree.h"
#include "tools/base/string_table.h"

/**
 * struct llvm_contexts - those of one build
 * @binary: which has DWARF
 * @calls: the recorded contexts
 * @flow_sensitive: the build has the discriminators of -enable-fs-discriminator
 * @named_calls: for each node of @calls, the node of @tree
 * @tree: the named contexts, whose frames are numbers in @names
 * @names: of functions, and of places in them
 * @instructions: what has been looked up, by offset
 * @frames: room for one lookup
 */
struct llvm_contexts {
	struct binary *binary;
	const struct call_tree *calls;
	bool flow_sensitive;
	u32 *named_calls;
	struct call_tree tree;
	struct string_table names;
	struct instruction *instructions;
	struct source_frames frames;
};

void llvm_contexts__init(struct llvm_contexts *contexts, struct binary *binary,
			 const struct call_tree *calls);
void llvm_contexts__exit(struct llvm_contexts *contexts);

/*
 * Return the named context of the instruction at @offset, under the recorded context @calls.
 * That of an instruction with no DWARF is CALL_TREE_ROOT.
 */
u32 llvm_contexts__find(struct llvm_contexts *contexts, u32 calls, u64 offset);

void llvm_contexts__print(const struct llvm_contexts *contexts, u32 context, FILE *out);

#endif /* BRTYPE_TOOLS_EXPORT_LLVM_CONTEXT_H */
