// SPDX-License-Identifier: GPL-2.0
/* images ROUNDS [PICTURE]: take picture 1 or 2 through the stb library's PNG and JPEG coders. */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#define SIDE	 384
#define CHANNELS 3

static unsigned char picture[SIDE * SIDE * CHANNELS];
static unsigned char file[2 * sizeof(picture)];
static int file_size;

static void append(void *context, void *data, int size)
{
	memcpy(file + file_size, data, size);
	file_size += size;
}

static void load(void)
{
	int width, height;
	unsigned char *pixels =
		stbi_load_from_memory(file, file_size, &width, &height, NULL, CHANNELS);

	if (!pixels)
		exit(1);
	memcpy(picture, pixels, sizeof(picture));
	stbi_image_free(pixels);
	printf("%d\n", file_size);
	file_size = 0;
}

int main(int argc, char **argv)
{
	long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
	int has_rings = argc > 2 && argv[2][0] == '2';
	size_t i;

	for (i = 0; i < sizeof(picture); i++) {
		size_t x = i / CHANNELS % SIDE, y = i / CHANNELS / SIDE;

		picture[i] = (has_rings ? x * x + y * y : x * y) / (40 + i % CHANNELS * 50);
	}
	while (rounds-- > 0) {
		stbi_write_jpg_to_func(append, NULL, SIDE, SIDE, CHANNELS, picture, 90);
		load();
		stbi_write_png_to_func(append, NULL, SIDE, SIDE, CHANNELS, picture, 0);
		load();
	}
	return 0;
}
