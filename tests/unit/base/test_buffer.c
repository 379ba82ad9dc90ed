#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/list.h"
#include "base/strv.h"
#include "support/unit.h"

TEST(a_queue_keeps_its_order_and_its_memory_bounded)
{
	struct buffer queue = {0};
	uint64_t seed = 1;
	size_t added = 0;
	size_t removed = 0;
	for (int step = 0; step < 5000; step++) {
		for (size_t count = rng_below(&seed, 90); count > 0 && queue.length < 1000; count--)
			buffer_append_byte(&queue, (char)(added++ % 251));
		size_t count = rng_below(&seed, 80);
		for (size_t i = 0; i < count && i < queue.length; i++)
			assert_int_equal((unsigned char)queue.data[i], removed++ % 251);
		buffer_consume(&queue, count);
		assert_int_equal(queue.length, added - removed);
		assert_int_equal(buffer_text(&queue)[queue.length], '\0');
		assert_true(queue.capacity + queue.consumed <= 4096);
	}
	buffer_finish(&queue);
}

TEST(printing_grows_the_buffer_and_taking_empties_it)
{
	struct buffer text = {0};
	buffer_printf(&text, "ab%0300d", 7);
	buffer_consume(&text, 1);
	char *taken = buffer_take(&text);
	assert_int_equal(strlen(taken), 301);
	assert_true(taken[0] == 'b' && taken[300] == '7');
	assert_string_equal(buffer_text(&text), "");
	free(taken);
}

TEST(spans_stop_at_their_ends)
{
	assert_true(span_equals(span_trim(span_of(" \t a b\r\n")), "a b"));
	assert_true(span_equals(span_after(span_of("abc"), 9), ""));
	assert_true(span_equals(span_first(span_of("abc"), 9), "abc"));
	assert_false(span_starts_with(span_first(span_of("abc"), 1), "ab"));
}

TEST(a_string_list_is_always_an_argv)
{
	struct strv list = {0};
	assert_null(strv_items(&list)[0]);
	strv_extend(&list, (const char *[]){"a", "b", NULL});
	strv_pushf(&list, "%d", 3);
	assert_null(strv_items(&list)[3]);
	char *joined = strv_join(&list, ", ");
	assert_string_equal(joined, "a, b, 3");
	free(joined);
	strv_finish(&list);
}

TEST(a_loop_over_a_list_may_remove_its_item)
{
	struct item {
		int value;
		struct list link;
	} items[4];
	struct list head;
	list_init(&head);
	for (int i = 0; i < 4; i++) {
		items[i].value = i;
		list_append(&head, &items[i].link);
	}
	LIST_FOR_EACH (struct item, item, &head, link) {
		if (item->value != 2)
			list_remove(&item->link);
	}
	assert_ptr_equal(list_pop(&head), &items[2].link);
	assert_null(list_pop(&head));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_queue_keeps_its_order_and_its_memory_bounded),
		cmocka_unit_test(printing_grows_the_buffer_and_taking_empties_it),
		cmocka_unit_test(spans_stop_at_their_ends),
		cmocka_unit_test(a_string_list_is_always_an_argv),
		cmocka_unit_test(a_loop_over_a_list_may_remove_its_item),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
