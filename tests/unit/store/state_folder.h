/* A state folder of its own for each test. */
#pragma once

#include "support/unit.h"

#include "base/buffer.h"

#define STATE_TEST(name) \
	cmocka_unit_test_setup_teardown(name, state_folder_make, state_folder_remove)

int state_folder_make(void **state);
int state_folder_remove(void **state);

/* The caller frees both results. */
char *state_folder_path(const char *name);
char *state_folder_read(const char *name);
void state_folder_write(const char *name, const char *contents);
