// SPDX-License-Identifier: GPL-2.0
/* tcl SCRIPT [ARGUMENT]...: the Tcl interpreter, for linking with Debian's libtcl8.6.a. */
#include <tcl8.6/tcl.h>

int main(int argc, char **argv)
{
	Tcl_Main(argc, argv, Tcl_Init);
	return 0;
}
