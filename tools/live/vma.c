// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "tools/live/vma.h"

/* It also takes the one character after the digits. */
static u64 take_number(const char **text, unsigned int base)
{
	u64 value = 0;
	char c;

	while ((c = **text)) {
		++*text;
		if (c >= '0' && c <= '9')
			value = value * base + c - '0';
		else if (c >= 'a' && c <= 'f')
			value = value * base + c - 'a' + 10;
		else
			break;
	}
	return value;
}

const char *vma__parse(struct vma *vma, const char *line)
{
	vma->start = take_number(&line, 16);
	vma->end = take_number(&line, 16);
	if (!line[0] || !line[1] || !line[2] || !line[3] || !line[4])
		return NULL;
	vma->access = (line[0] == 'r' ? BRT_READ : 0) | (line[1] == 'w' ? BRT_WRITE : 0) |
		      (line[2] == 'x' ? BRT_EXEC : 0);
	vma->shared = line[3] == 's';
	line += sizeof("rwxp");
	vma->offset = take_number(&line, 16);
	vma->major = take_number(&line, 16);
	vma->minor = take_number(&line, 16);
	vma->inode = take_number(&line, 10);
	while (*line == ' ')
		line++;
	return line;
}

bool vma__is_clock_data(const char *name)
{
	return !strcmp(name, "[vvar]") || !strcmp(name, "[vvar_vclock]");
}
