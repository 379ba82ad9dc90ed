#include "term/pictures/picture.h"

#include <sys/param.h>

static struct pixel_box cut_to_image(struct pixel_box box, const struct image *image)
{
	box.x = MIN(box.x, (uint32_t)image->width - 1);
	box.y = MIN(box.y, (uint32_t)image->height - 1);
	box.width = MIN(box.width ? box.width : UINT32_MAX, image->width - box.x);
	box.height = MIN(box.height ? box.height : UINT32_MAX, image->height - box.y);
	return box;
}

struct picture_layout picture_lay_out(const struct image *image, struct cell_size cell,
                                      struct picture_request request)
{
	struct pixel_box source = cut_to_image(request.source, image);
	double across = (double)request.width / source.width;
	double down = (double)request.height / source.height;
	if (!request.width || !request.height)
		across = down = request.width || request.height ? across + down : 1;
	else if (request.keeps_shape)
		across = down = MIN(across, down);

	struct pixel_box target = {MIN(request.left, cell.width - 1U),
	                           MIN(request.top, cell.height - 1U)};
	double width = source.width * across;
	double height = source.height * down;
	double shrink = MIN((PICTURE_MAX_COLS * cell.width - target.x) / width,
	                    (PICTURE_MAX_ROWS * cell.height - target.y) / height);
	target.width = (uint32_t)MAX(width * MIN(shrink, 1) + 0.5, 1);
	target.height = (uint32_t)MAX(height * MIN(shrink, 1) + 0.5, 1);
	return (struct picture_layout){
		.image = image->id,
		.source = source,
		.target = target,
		.cell_width = cell.width,
		.cell_height = cell.height,
		.cols = howmany(target.x + target.width, cell.width),
		.rows = howmany(target.y + target.height, cell.height),
	};
}

static bool lies_within(struct pixel_box box, uint64_t width, uint64_t height)
{
	return box.width > 0 && box.height > 0 && (uint64_t)box.x + box.width <= width &&
	       (uint64_t)box.y + box.height <= height;
}

bool picture_layout_is_valid(const struct picture_layout *layout, const struct image *image)
{
	return layout->cols <= PICTURE_MAX_COLS && layout->rows <= PICTURE_MAX_ROWS &&
	       layout->cell_width <= UINT8_MAX && layout->cell_height <= UINT8_MAX &&
	       lies_within(layout->source, image->width, image->height) &&
	       lies_within(layout->target, (uint64_t)layout->cols * layout->cell_width,
	                   (uint64_t)layout->rows * layout->cell_height);
}
