// SPDX-License-Identifier: GPL-2.0
/* The Python interpreter, for linking with Debian's libpython3.11.a. */
int Py_BytesMain(int argc, char **argv);

int main(int argc, char **argv)
{
	return Py_BytesMain(argc, argv);
}
