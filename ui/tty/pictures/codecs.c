#include "tty/pictures/codecs.h"

#include <gif_lib.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <turbojpeg.h>
#include <zlib.h>

#include "base/library.h"
#include "tty/pictures/sixel.h"

#define PNG_FUNCTIONS(X) \
	X(png_image_, begin_read_from_memory) \
	X(png_image_, finish_read) \
	X(png_image_, free) \
	X(png_image_, write_to_memory)
#define JPEG_FUNCTIONS(X) \
	X(tj, InitDecompress) \
	X(tj, DecompressHeader3) \
	X(tj, Decompress2) \
	X(tj, GetErrorCode) \
	X(tj, Destroy)
#define GIF_FUNCTIONS(X) \
	X(DGif, Open) \
	X(DGif, GetRecordType) \
	X(DGif, GetExtension) \
	X(DGif, GetExtensionNext) \
	X(DGif, ExtensionToGCB) \
	X(DGif, GetImageDesc) \
	X(DGif, GetLine) \
	X(DGif, CloseFile)

static struct {
	PNG_FUNCTIONS(LIBRARY_POINTER)
} libpng;
static struct {
	JPEG_FUNCTIONS(LIBRARY_POINTER)
} libjpeg;
static struct {
	GIF_FUNCTIONS(LIBRARY_POINTER)
} libgif;

static bool malformed(struct error *error)
{
	return error_set(error, ERROR_PROTOCOL, "the image is malformed");
}

static bool load_png(struct error *error)
{
	static const char *const names[] = {PNG_FUNCTIONS(LIBRARY_NAME) NULL};
	return library_load(LIBPNG16_FILE, names, &libpng, error);
}

static bool decode_png(const struct image *image, struct bitmap *bitmap, struct error *error)
{
	if (!load_png(error))
		return false;
	png_image png = {.version = PNG_IMAGE_VERSION};
	bool valid = libpng.begin_read_from_memory(&png, image->bytes, image->length) &&
	             png.width == (uint32_t)image->width && png.height == (uint32_t)image->height;
	png.format = PNG_FORMAT_RGBA;
	png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
	valid = valid && libpng.finish_read(&png, NULL, bitmap->pixels, 0, NULL);
	libpng.free(&png);
	return valid || malformed(error);
}

bool bitmap_encode_png(const struct bitmap *bitmap, struct pixel_box box, struct buffer *out,
                       struct error *error)
{
	if (!load_png(error))
		return false;
	png_image png = {.version = PNG_IMAGE_VERSION,
	                 .width = box.width,
	                 .height = box.height,
	                 .format = PNG_FORMAT_RGBA,
	                 .flags = PNG_IMAGE_FLAG_FAST};
	png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
	const struct pixel *first = &bitmap->pixels[(size_t)box.y * bitmap->width + box.x];
	if (!libpng.write_to_memory(&png, buffer_reserve(out, size), &size, false, first,
	                            bitmap->width * (int)sizeof(*first), NULL))
		return error_set(error, ERROR_SYSTEM, "cannot write a PNG: %s", png.message);
	buffer_commit(out, size);
	return true;
}

static bool decode_jpeg(const struct image *image, struct bitmap *bitmap, struct error *error)
{
	static const char *const names[] = {JPEG_FUNCTIONS(LIBRARY_NAME) NULL};
	if (!library_load(LIBTURBOJPEG_FILE, names, &libjpeg, error))
		return false;
	const unsigned char *bytes = (const unsigned char *)image->bytes;
	tjhandle jpeg = libjpeg.InitDecompress();
	int width = 0, height = 0, sampling, colors;
	bool valid = jpeg != NULL;
	/* Both calls also fail on a mere warning, and the first on an unusual sampling. */
	if (valid)
		libjpeg.DecompressHeader3(jpeg, bytes, image->length, &width, &height, &sampling,
		                          &colors);
	valid = valid && width == image->width && height == image->height &&
	        (libjpeg.Decompress2(jpeg, bytes, image->length, (unsigned char *)bitmap->pixels,
	                             width, 0, height, TJPF_RGBA, 0) == 0 ||
	         libjpeg.GetErrorCode(jpeg) == TJERR_WARNING);
	if (jpeg)
		libjpeg.Destroy(jpeg);
	return valid || malformed(error);
}

static int read_gif_bytes(GifFileType *gif, GifByteType *out, int count)
{
	struct span *rest = gif->UserData;
	struct span piece = span_first(*rest, count);
	memcpy(out, piece.data, piece.length);
	*rest = span_after(*rest, piece.length);
	return (int)piece.length;
}

static bool find_gif_frame(GifFileType *gif, GraphicsControlBlock *control)
{
	GifRecordType type;
	while (libgif.GetRecordType(gif, &type) && type != TERMINATE_RECORD_TYPE) {
		int code;
		GifByteType *block;
		if (type == IMAGE_DESC_RECORD_TYPE)
			return libgif.GetImageDesc(gif);
		if (!libgif.GetExtension(gif, &code, &block))
			return false;
		if (block && code == GRAPHICS_EXT_FUNC_CODE)
			libgif.ExtensionToGCB(block[0], block + 1, control);
		while (block) {
			if (!libgif.GetExtensionNext(gif, &block))
				return false;
		}
	}
	return false;
}

static bool read_gif_frame(GifFileType *gif, int transparent, struct bitmap *bitmap)
{
	static const struct {
		int first, step;
	} passes[] = {{0, 1}, {0, 8}, {4, 8}, {2, 4}, {1, 2}}; /* in order, and then interlaced */
	const GifImageDesc *frame = &gif->Image;
	const ColorMapObject *map = frame->ColorMap ? frame->ColorMap : gif->SColorMap;
	if (!map || frame->Width < 1 || frame->Left + frame->Width > bitmap->width ||
	    frame->Top + frame->Height > bitmap->height)
		return false;
	GifPixelType indexes[IMAGE_MAX_SIDE];
	for (size_t i = frame->Interlace; i < (frame->Interlace ? COUNT_OF(passes) : 1); i++) {
		for (int y = passes[i].first; y < frame->Height; y += passes[i].step) {
			if (!libgif.GetLine(gif, indexes, frame->Width))
				return false;
			struct pixel *row =
				&bitmap->pixels[(size_t)(frame->Top + y) * bitmap->width];
			for (int x = 0; x < frame->Width; x++) {
				if (indexes[x] == transparent || indexes[x] >= map->ColorCount)
					continue;
				GifColorType color = map->Colors[indexes[x]];
				row[frame->Left + x] =
					(struct pixel){color.Red, color.Green, color.Blue, 255};
			}
		}
	}
	return true;
}

/* The first frame only. */
static bool decode_gif(const struct image *image, struct bitmap *bitmap, struct error *error)
{
	static const char *const names[] = {GIF_FUNCTIONS(LIBRARY_NAME) NULL};
	if (!library_load(LIBGIF_FILE, names, &libgif, error))
		return false;
	struct span rest = {image->bytes, image->length};
	GraphicsControlBlock control = {.TransparentColor = NO_TRANSPARENT_COLOR};
	GifFileType *gif = libgif.Open(&rest, read_gif_bytes, NULL);
	bool valid = gif && find_gif_frame(gif, &control) &&
	             read_gif_frame(gif, control.TransparentColor, bitmap);
	if (gif)
		libgif.CloseFile(gif, NULL);
	return valid || malformed(error);
}

static bool decode_raw(const struct image *image, struct bitmap *bitmap, struct error *error)
{
	bool has_alpha = image->format == IMAGE_RGBA || image->format == IMAGE_ZLIB_RGBA;
	size_t count = (size_t)bitmap->width * bitmap->height;
	uint8_t *bytes = (uint8_t *)bitmap->pixels;
	uLongf size = count * (has_alpha ? 4 : 3);
	if (image->format == IMAGE_RGB || image->format == IMAGE_RGBA)
		memcpy(bytes, image->bytes, size);
	else if (uncompress(bytes, &size, (const Bytef *)image->bytes, image->length) != Z_OK)
		return malformed(error);
	/* From the end, since the pixels grow in place. */
	for (size_t i = has_alpha ? 0 : count; i-- > 0;) {
		struct pixel pixel = {bytes[3 * i], bytes[3 * i + 1], bytes[3 * i + 2], 255};
		bitmap->pixels[i] = pixel;
	}
	return true;
}

static bool decode(const struct image *image, struct bitmap *bitmap, struct error *error)
{
	switch (image->format) {
	case IMAGE_PNG:
		return decode_png(image, bitmap, error);
	case IMAGE_JPEG:
		return decode_jpeg(image, bitmap, error);
	case IMAGE_GIF:
		return decode_gif(image, bitmap, error);
	case IMAGE_SIXEL:
		return sixel_read(image, bitmap, error);
	default:
		return decode_raw(image, bitmap, error);
	}
}

bool image_decode(const struct image *image, struct bitmap *bitmap, struct error *error)
{
	*bitmap = bitmap_create(image->width, image->height);
	if (decode(image, bitmap, error))
		return true;
	free(bitmap->pixels);
	*bitmap = (struct bitmap){0};
	return false;
}
