/* The tree of panes by itself, under random changes. */
#include "support/unit.h"
#include "tui/layout/geometry.h"
#include "tui/layout/presets.h"

/* Returns the cells that its panes and dividers cover. */
static int check_node(const struct layout *node, struct rect screen)
{
	struct rect rect = node->rect;
	assert_true(rect.x >= screen.x && rect.cols >= 0 &&
	            rect.x + rect.cols <= screen.x + screen.cols);
	assert_true(rect.y >= screen.y && rect.rows >= 0 &&
	            rect.y + rect.rows <= screen.y + screen.rows);
	if (!node->first)
		return rect.cols * rect.rows;
	assert_non_null(node->first->next);
	int cells = 0;
	for (const struct layout *child = node->first; child; child = child->next) {
		assert_ptr_equal(child->parent, node);
		assert_true(!child->first || child->split != node->split);
		cells += check_node(child, rect) +
		         (child->next ? split_gap(node->split) * rect.rows : 0);
	}
	return cells;
}

static void check_tiling(struct layout *root, struct rect screen)
{
	int cells = check_node(root, screen);
	if (screen.cols < layout_minimum(root, SPLIT_BESIDE) ||
	    screen.rows < layout_minimum(root, SPLIT_BELOW))
		return;
	assert_int_equal(cells, screen.cols * screen.rows);
	struct pane_list panes = layout_panes(root);
	for (int i = 0; i < panes.count; i++) {
		struct rect rect = layout_find(root, panes.ids[i])->rect;
		assert_true(rect.cols >= 4 && rect.rows >= 2);
		assert_int_equal(layout_pane_at(root, rect.x + rect.cols - 1, rect.y),
		                 panes.ids[i]);
	}
}

static void change_at_random(struct layout *root, uint64_t *seed, int new_pane)
{
	struct pane_list panes = layout_panes(root);
	int pane = panes.ids[rng_below(seed, (size_t)panes.count)];
	enum split split = (enum split)rng_below(seed, 2);
	enum direction direction = (enum direction)rng_below(seed, 4);
	size_t kind = rng_below(seed, 6);
	if (kind < 3 && layout_can_split(root, pane, split))
		layout_split(root, pane, split, new_pane);
	else if (kind == 3 && panes.count > 1)
		assert_non_null(layout_find(root, layout_remove(root, pane)));
	else if (kind == 4)
		layout_resize(root, pane, direction, (int)rng_below(seed, 30));
	else
		layout_swap(root, pane, layout_neighbour(root, pane, direction));
}

TEST(panes_tile_the_screen_whatever_is_done_to_them)
{
	for (uint64_t run = 0; run < 40; run++) {
		uint64_t seed = run;
		struct layout *root = layout_create(1);
		struct rect screen = {20, 0, 120, 40};
		for (int step = 2; step < 200; step++) {
			if (rng_below(&seed, 10) == 0)
				screen = (struct rect){20, 0, (int)rng_below(&seed, 200),
				                       (int)rng_below(&seed, 60)};
			layout_arrange(root, screen);
			check_tiling(root, screen);
			change_at_random(root, &seed, step);
		}
		layout_destroy(root);
	}
}

TEST(presets_keep_every_pane_in_order)
{
	struct rect screen = {0, 0, 200, 60};
	struct pane_list panes = {0};
	while (panes.count < 12) {
		panes.ids[panes.count] = panes.count + 1;
		panes.count++;
		for (int preset = 0; preset < PRESET_COUNT; preset++) {
			struct layout *root = preset_build(preset, &panes);
			layout_arrange(root, screen);
			check_tiling(root, screen);
			struct pane_list built = layout_panes(root);
			assert_memory_equal(&built, &panes, sizeof(panes));
			layout_destroy(root);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(panes_tile_the_screen_whatever_is_done_to_them),
		cmocka_unit_test(presets_keep_every_pane_in_order),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
