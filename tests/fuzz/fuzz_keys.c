/*
 * The key store. In the input, <LOCK> and <BOX> stand for the real lock and a real secret, so that
 * the passphrase, which is slow on purpose, is worked on only once.
 */
#include "base/text.h"
#include "harness.h"
#include "proto/json.h"
#include "store/key_store.h"
#include "store/secret.h"
#include "store/state_file.h"

#define OWNER "https://bridge.example"
#define SECRET "the key"

static struct {
	struct master_key *master;
	char *lock, *box;
} real;

static void make_real_store(void)
{
	struct error error;
	char id[SECRET_ID_SIZE];
	real.master = key_store_unlock("passphrase", &error);
	CHECK(real.master && key_store_add(real.master, OWNER, SECRET, id, &error));
	json_t *root = state_file_read(&(struct state_file){"keys.json", 1}, &error);
	real.lock = xstrdup(json_get_string(root, "lock"));
	real.box = xstrdup(json_get_string(json_object_get(root, "secrets"), id));
	json_decref(root);
}

void fuzz_keys(struct span input)
{
	if (!real.master)
		make_real_store();
	struct buffer with_lock = {0};
	struct buffer file = {0};
	append_substituted(&with_lock, input, "<LOCK>", real.lock);
	append_substituted(&file, buffer_span(&with_lock), "<BOX>", real.box);
	write_state_file("keys.json", buffer_span(&file));

	struct error error;
	char id[SECRET_ID_SIZE];
	char *secret = key_store_read(real.master, OWNER, "a", &error);
	CHECK(!secret || text_equals(secret, SECRET));
	secret_free(secret);
	CHECK(!key_store_read(real.master, "https://other.example", "a", &error));
	if (!key_store_add(real.master, OWNER, "another", id, &error)) {
		check_error(&error);
		CHECK(state_file_holds("keys.json", buffer_span(&file)));
	}
	buffer_finish(&file);
	buffer_finish(&with_lock);
}
