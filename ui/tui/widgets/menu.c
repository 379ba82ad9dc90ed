/* Menus, and pickers such as the command palette. */
#include "tui/widgets/dialog_private.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tui/widgets/fuzzy.h"
#include "tui/widgets/list_view.h"

enum {
	NARROWEST = 40,
	NARROWEST_PICKER = 56,
	WIDEST = 110,
	MOST_PICKER_ROWS = 14,
	SHORTCUT_COLS = 3,
	DETAIL_GAP = 2,
	FOOTER_ROWS = 2,
};

struct menu {
	struct dialog dialog;
	struct list_source source;
	struct list_view *list;
	struct menu_item *items;
	size_t count;
	struct strv texts; /* owns the items' strings */
	int indent, wanted_cols;
	struct area box;
	bool takes_words;
};

static const char *item_label(void *context, size_t item)
{
	struct menu *menu = context;
	return menu->items[item].label;
}

static const char *item_synonyms(void *context, size_t item)
{
	struct menu *menu = context;
	return menu->items[item].synonyms;
}

static void draw_item(void *context, const struct list_row *row)
{
	struct menu *menu = context;
	const struct theme *theme = row->theme;
	const struct menu_item *item = &menu->items[row->item];
	struct area area = area_part(row->area, 1, 0, row->area.cols - 2, 1);
	if (item->shortcut)
		area_printf(area, 0, 0, item->disabled ? theme->muted : theme->key, "%c",
		            item->shortcut);
	int end = fuzzy_draw(area, menu->indent, theme, item->disabled ? theme->muted : theme->text,
	                     row->filter, item->label);
	if (item->detail)
		area_text_right(area_part(area, end + DETAIL_GAP, 0, area.cols, 1), 0,
		                row->selected ? theme->text : theme->muted, item->detail);
}

static enum dialog_state choose_selected(const struct menu *menu)
{
	return menu->items[list_view_selected(menu->list)].disabled ? DIALOG_OPEN : DIALOG_ACCEPTED;
}

static bool take_shortcut(struct menu *menu, const struct input_event *event)
{
	uint32_t letter = list_view_is_typing(menu->list) ? 0 : input_character(event);
	for (size_t i = 0; letter != 0 && i < menu->count; i++) {
		if ((unsigned char)menu->items[i].shortcut == letter) {
			list_view_clear_filter(menu->list);
			list_view_select(menu->list, i);
			return true;
		}
	}
	return false;
}

static bool has_only_words(const struct menu *menu)
{
	return menu->takes_words && list_view_selected(menu->list) == LIST_NO_ITEM &&
	       strchr(list_view_filter(menu->list), ' ');
}

static enum dialog_state menu_input(struct dialog *dialog, const struct input_event *event)
{
	struct menu *menu = (struct menu *)dialog;
	if (take_shortcut(menu, event))
		return choose_selected(menu);
	if (has_only_words(menu) && input_is_enter(event))
		return DIALOG_ACCEPTED;
	enum list_result result = list_view_input(menu->list, dialog->keymap, event);
	if (result == LIST_CLICKED || result == LIST_CHOSEN)
		return choose_selected(menu);
	bool clicked_away = input_is_press(event, MOUSE_LEFT) &&
	                    !area_contains(menu->box, event->mouse.col, event->mouse.row);
	if (result == LIST_IGNORED &&
	    (input_is_cancel(event) || input_is(event, 'q', 0) || clicked_away))
		return DIALOG_CANCELLED;
	return DIALOG_OPEN;
}

static void menu_draw(struct dialog *dialog, struct area screen, const struct theme *theme)
{
	struct menu *menu = (struct menu *)dialog;
	const struct hint hints[] = {
		{"choose", has_only_words(menu) ? "run what is typed" : "choose"},
		{"Esc", "cancel"},
		{"filter", "filter"}};
	bool picker = menu->source.picker;
	int cols = dialog_cols(dialog, screen, menu->wanted_cols);
	size_t most = picker ? MOST_PICKER_ROWS : (size_t)screen.rows;
	int rows = (int)MAX(MIN(menu->count, most), 1) + picker + FOOTER_ROWS;
	struct area body = dialog_draw_box(dialog, screen, theme, cols, rows);
	int footer = body.rows > FOOTER_ROWS + picker ? FOOTER_ROWS : 0;
	menu->box = body;
	list_view_draw(menu->list, area_part(body, 0, 0, cols, body.rows - footer), theme, true);
	struct hint_list keys = {0};
	hint_list_add_bound(&keys, dialog->keymap, &list_keys, hints, COUNT_OF(hints) - picker);
	if (footer > 0)
		hints_draw(area_part(body, 1, body.rows - 1, cols, 1), theme, keys.items,
		           keys.count);
}

static void menu_finish(struct dialog *dialog)
{
	struct menu *menu = (struct menu *)dialog;
	list_view_destroy(menu->list);
	strv_finish(&menu->texts);
	free(menu->items);
}

static const char *keep_text(struct menu *menu, const char *text)
{
	if (!text)
		return NULL;
	strv_push(&menu->texts, text);
	return menu->texts.items[menu->texts.count - 1];
}

static void copy_items(struct menu *menu, const struct menu_item *items, size_t count)
{
	int widest = 0;
	menu->items = xreallocarray(menu->items, count + 1, sizeof(*menu->items));
	menu->count = count;
	for (size_t i = 0; i < count; i++) {
		struct menu_item item = items[i];
		item.label = keep_text(menu, item.label);
		item.detail = keep_text(menu, item.detail);
		item.synonyms = keep_text(menu, item.synonyms);
		item.word = keep_text(menu, item.word);
		menu->items[i] = item;
		if (item.shortcut)
			menu->indent = SHORTCUT_COLS;
		int width = drawn_width(item.label) +
		            (item.detail ? DETAIL_GAP + drawn_width(item.detail) : 0);
		widest = MAX(widest, width);
	}
	/* A margin at each side, and the scroll bar. */
	menu->wanted_cols = MAX(menu->wanted_cols, MIN(menu->indent + widest + 3, WIDEST));
}

void menu_set_items(struct dialog *dialog, const struct menu_item *items, size_t count)
{
	struct menu *menu = (struct menu *)dialog;
	const char *selected = menu_choice(dialog) == LIST_NO_ITEM ? NULL : menu_label(dialog);
	struct strv old_texts = menu->texts;
	menu->texts = (struct strv){0};
	copy_items(menu, items, count);
	list_view_reload(menu->list, count);
	for (size_t i = 0; selected && i < count; i++) {
		if (text_equals(selected, menu->items[i].label)) {
			list_view_select(menu->list, i);
			break;
		}
	}
	strv_finish(&old_texts);
}

struct dialog *menu_create(const struct menu_spec *spec)
{
	static const struct dialog_kind kind = {menu_input, menu_draw, menu_finish};
	struct menu *menu = xcalloc(1, sizeof(*menu));
	dialog_init(&menu->dialog, &kind, spec->title, spec->message);
	menu->source = (struct list_source){item_label, draw_item, "nothing to choose",
	                                    spec->picker, item_synonyms};
	menu->takes_words = spec->takes_words;
	menu->list = list_view_create(&menu->source, menu);
	menu->wanted_cols = spec->picker || spec->message ? NARROWEST_PICKER : NARROWEST;
	menu_set_items(&menu->dialog, spec->items, spec->count);
	return &menu->dialog;
}

size_t menu_choice(const struct dialog *dialog)
{
	return list_view_selected(((const struct menu *)dialog)->list);
}

const char *menu_typed(const struct dialog *dialog)
{
	return list_view_filter(((const struct menu *)dialog)->list);
}

const char *menu_label(const struct dialog *dialog)
{
	return ((const struct menu *)dialog)->items[menu_choice(dialog)].label;
}

const char *menu_word(const struct dialog *dialog)
{
	const char *word = ((const struct menu *)dialog)->items[menu_choice(dialog)].word;
	return word ? word : menu_label(dialog);
}
