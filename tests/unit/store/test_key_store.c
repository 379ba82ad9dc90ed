#include "state_folder.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "store/key_store.h"
#include "store/secret.h"

static const char owner[] = "https://example.com";
static const char secret[] = "s3cret-key";

static struct master_key *start_store(const char *passphrase, char id[SECRET_ID_SIZE])
{
	struct error error;
	struct master_key *master = key_store_unlock(passphrase, &error);
	assert_non_null(master);
	assert_true(key_store_add(master, owner, secret, id, &error));
	return master;
}

TEST(a_secret_opens_only_with_its_passphrase_and_for_its_owner)
{
	char id[SECRET_ID_SIZE];
	master_key_destroy(start_store("right", id));

	struct error error;
	assert_null(key_store_unlock("wrong", &error));
	assert_int_equal(error.kind, ERROR_DENIED);
	struct master_key *master = key_store_unlock("right", &error);
	char *opened = key_store_read(master, owner, id, &error);
	assert_string_equal(opened, secret);
	assert_null(key_store_read(master, "https://other.example", id, &error));
	secret_free(opened);
	master_key_destroy(master);
}

TEST(the_file_is_private_and_does_not_show_the_secret)
{
	char id[SECRET_ID_SIZE];
	master_key_destroy(start_store("right", id));
	char *path = state_folder_path("keys.json");
	char *contents = state_folder_read("keys.json");
	struct stat status;
	assert_int_equal(stat(path, &status), 0);
	assert_int_equal(status.st_mode & 0777, 0600);
	assert_null(strstr(contents, secret));
	free(contents);
	free(path);
}

TEST(damage_anywhere_is_never_a_wrong_secret_or_a_wrong_passphrase)
{
	char id[SECRET_ID_SIZE];
	struct master_key *master = start_store("right", id);
	char *contents = state_folder_read("keys.json");
	for (char *at = contents; *at; at++) {
		*at ^= 4;
		state_folder_write("keys.json", contents);
		*at ^= 4;
		struct error error;
		char *opened = key_store_read(master, owner, id, &error);
		/* The last digit of base64 has bits to spare. */
		if (opened)
			assert_string_equal(opened, secret);
		else
			assert_true(error.kind == ERROR_CORRUPT || error.kind == ERROR_UNSUPPORTED);
		secret_free(opened);
	}
	free(contents);
	master_key_destroy(master);
}

TEST(removing_the_last_secret_frees_the_passphrase)
{
	char id[SECRET_ID_SIZE];
	struct master_key *old = start_store("forgotten", id);
	struct error error;
	bool empty;
	assert_true(key_store_remove(id, &error));
	assert_true(key_store_is_empty(&empty, &error));
	assert_true(empty);

	master_key_destroy(start_store("new", id));
	assert_false(key_store_add(old, owner, "mixed in", id, &error));
	assert_int_equal(error.kind, ERROR_CONFLICT);
	master_key_destroy(old);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STATE_TEST(a_secret_opens_only_with_its_passphrase_and_for_its_owner),
		STATE_TEST(the_file_is_private_and_does_not_show_the_secret),
		STATE_TEST(damage_anywhere_is_never_a_wrong_secret_or_a_wrong_passphrase),
		STATE_TEST(removing_the_last_secret_frees_the_passphrase),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
