/* Scrolling and selecting with the mouse. */
#include "tui/features/copy/copy_private.h"

#include <sys/param.h>

enum {
	WHEEL_LINES = 3,
	DRAG_SCROLL_MS = 50,
};

static struct position pointed_at(const struct copy_mode *copy)
{
	const struct frozen_view *view = &copy->view;
	int row = MAX(MIN(copy->pointer.row - copy->body.y, view->rows - 1), 0);
	int col = MAX(MIN(copy->pointer.col - copy->body.x, view->cols - 1), 0);
	return (struct position){view->top + row, view->left + col};
}

static void press(struct copy_mode *copy, const struct input_event *event)
{
	static const enum selection_unit units[] = {SELECT_NOTHING, SELECT_NOTHING, SELECT_WORDS,
	                                            SELECT_LINES};
	frozen_move(&copy->view, pointed_at(copy));
	copy->selection =
		(struct text_selection){units[event->clicks % COUNT_OF(units)], copy->view.cursor};
	copy->dragging = true;
}

/* Returns whether it scrolled. */
static bool scroll_toward_pointer(struct copy_mode *copy)
{
	struct frozen_view *view = &copy->view;
	int row = copy->pointer.row - copy->body.y;
	int64_t top = view->top;
	frozen_scroll(view, row < 0 ? row : MAX(row - view->rows + 1, 0));
	frozen_move(view, pointed_at(copy));
	if (view->top != top)
		loop_timer_start(copy->drag_timer, DRAG_SCROLL_MS);
	return view->top != top;
}

void copy_continue_drag(void *context)
{
	struct copy_mode *copy = context;
	if (copy->dragging && scroll_toward_pointer(copy))
		copy->callbacks->changed(copy->context);
}

static void drag(struct copy_mode *copy)
{
	struct text_selection *selection = &copy->selection;
	if (loop_timer_running(copy->drag_timer))
		frozen_move(&copy->view, pointed_at(copy));
	else
		scroll_toward_pointer(copy);
	if (selection->unit == SELECT_NOTHING &&
	    position_compare(selection->origin, copy->view.cursor) != 0)
		selection->unit = copy->pointer.modifiers & (MOD_ALT | MOD_CTRL)
		                          ? SELECT_BLOCK
		                          : SELECT_CHARACTERS;
}

static void turn_wheel(struct copy_mode *copy, int lines)
{
	frozen_scroll(&copy->view, lines);
	if (copy->dragging)
		drag(copy);
}

void copy_take_mouse(struct copy_mode *copy, const struct input_event *event)
{
	copy->pointer = event->mouse;
	if (input_is_press(event, MOUSE_WHEEL_UP)) {
		turn_wheel(copy, -WHEEL_LINES);
	} else if (input_is_press(event, MOUSE_WHEEL_DOWN)) {
		turn_wheel(copy, WHEEL_LINES);
	} else if (input_is_press(event, MOUSE_LEFT)) {
		finder_stop(&copy->finder);
		press(copy, event);
	} else if (copy->dragging && event->mouse.action == MOUSE_MOVED) {
		drag(copy);
	} else if (copy->dragging && event->mouse.action == MOUSE_RELEASED) {
		copy->dragging = false;
		copy_selection(copy);
	}
}
