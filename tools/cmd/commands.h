/* SPDX-License-Identifier: GPL-2.0 */
/* brtype's commands. Each takes its own name as argv[0], and returns the exit status. */
#ifndef BRTYPE_TOOLS_CMD_COMMANDS_H
#define BRTYPE_TOOLS_CMD_COMMANDS_H

/* Beside EXIT_SUCCESS and EXIT_FAILURE */
#define EXIT_USAGE 2

int cmd_record(int argc, char **argv);
int cmd_annotate(int argc, char **argv);
int cmd_export(int argc, char **argv);
int cmd_diff(int argc, char **argv);
int cmd_inject(int argc, char **argv);
int cmd_report(int argc, char **argv);
int cmd_scan(int argc, char **argv);

#endif /* BRTYPE_TOOLS_CMD_COMMANDS_H */
