// SPDX-License-Identifier: GPL-2.0
/* Decode a small PNG file with the stb library. */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_PNG
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include "backend.h"

#define SIDE	 8
#define CHANNELS 3

static struct {
	unsigned char *bytes;
	int size;
} files[NR_REQUESTS];

void prepare(void)
{
	unsigned char pixels[SIDE * SIDE * CHANNELS];

	for (size_t i = 0; i < NR_REQUESTS; i++) {
		for (size_t j = 0; j < sizeof(pixels); j++)
			pixels[j] = j * j / (40 + 9 * i);
		files[i].bytes =
			stbi_write_png_to_mem(pixels, 0, SIDE, SIDE, CHANNELS, &files[i].size);
	}
}

unsigned long respond(unsigned int request)
{
	int width, height;
	unsigned char *pixels = stbi_load_from_memory(files[request].bytes, files[request].size,
						      &width, &height, NULL, CHANNELS);
	unsigned long response = pixels[request];

	stbi_image_free(pixels);
	return response;
}
