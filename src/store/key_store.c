/*
 * The file holds {"lock": LOCK, "secrets": {ID: BOX}}, in base64. A box is a nonce and a
 * ciphertext. The lock's own checksum is what tells a damaged file from a wrong passphrase.
 */
#include "store/key_store.h"

#include <sodium.h>
#include <string.h>

#include "base/digest.h"
#include "base/encoding.h"
#include "proto/json.h"
#include "store/secret.h"
#include "store/state_file.h"

enum {
	NONCE_SIZE = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES,
	BOX_OVERHEAD = NONCE_SIZE + crypto_aead_xchacha20poly1305_ietf_ABYTES,
	/* RFC 9106's choice for when memory is scarce: every command that needs a key pays it. */
	ARGON2_PASSES = 3,
	ARGON2_MEMORY = 64 << 20,
};

/* Bytes only, so that it is the same on every machine. */
struct lock {
	unsigned char salt[crypto_pwhash_SALTBYTES];
	unsigned char proof[BOX_OVERHEAD]; /* an empty box, which only the right key opens */
	unsigned char checksum[crypto_generichash_BYTES_MIN];
};

struct master_key {
	struct lock lock;
	unsigned char bytes[crypto_aead_xchacha20poly1305_ietf_KEYBYTES];
};

static const struct state_file file = {.name = "keys.json", .version = 1};

/* `box` has room for the secret and BOX_OVERHEAD. */
static void seal(const struct master_key *master, const char *owner, struct span secret, void *box)
{
	unsigned char *nonce = box;
	randombytes_buf(nonce, NONCE_SIZE);
	crypto_aead_xchacha20poly1305_ietf_encrypt(
		nonce + NONCE_SIZE, NULL, (const unsigned char *)secret.data, secret.length,
		(const unsigned char *)owner, strlen(owner), NULL, nonce, master->bytes);
}

static char *unseal(const struct master_key *master, const char *owner, struct span box)
{
	if (box.length < BOX_OVERHEAD)
		return NULL;
	const unsigned char *nonce = (const unsigned char *)box.data;
	char *secret = secret_allocate(box.length - BOX_OVERHEAD + 1);
	if (crypto_aead_xchacha20poly1305_ietf_decrypt((unsigned char *)secret, NULL, NULL,
	                                               nonce + NONCE_SIZE, box.length - NONCE_SIZE,
	                                               (const unsigned char *)owner, strlen(owner),
	                                               nonce, master->bytes) == 0)
		return secret;
	secret_free(secret);
	return NULL;
}

static void set_checksum(struct lock *lock)
{
	crypto_generichash(lock->checksum, sizeof(lock->checksum), (const unsigned char *)lock,
	                   offsetof(struct lock, checksum), NULL, 0);
}

static json_t *encode(const void *bytes, size_t length)
{
	struct buffer text = {0};
	base64_encode(&text, (struct span){bytes, length});
	json_t *string = json_string(buffer_text(&text));
	buffer_finish(&text);
	return string;
}

static bool decode_lock(const char *text, struct lock *lock)
{
	struct buffer bytes = {0};
	bool valid = text && base64_decode(&bytes, span_of(text)) && bytes.length == sizeof(*lock);
	if (valid) {
		memcpy(lock, bytes.data, sizeof(*lock));
		set_checksum(lock);
		valid = memcmp(lock, bytes.data, sizeof(*lock)) == 0;
	}
	buffer_finish(&bytes);
	return valid;
}

/* `*lock` is filled in unless the store is empty. */
static bool read_lock(const json_t *root, struct lock *lock, bool *empty, struct error *error)
{
	/* Any field but the version may be a secret under a damaged name. */
	*empty = json_object_size(root) <= 1;
	if (*empty || (json_is_object(json_object_get(root, "secrets")) &&
	               decode_lock(json_get_string(root, "lock"), lock)))
		return true;
	return state_file_damaged(&file, "its lock fails its checksum", error);
}

static bool load_lock(struct lock *lock, bool *empty, struct error *error)
{
	json_t *root = state_file_read(&file, error);
	bool loaded = root && read_lock(root, lock, empty, error);
	json_decref(root);
	return loaded;
}

bool key_store_is_empty(bool *empty, struct error *error)
{
	struct lock lock;
	return load_lock(&lock, empty, error);
}

static bool derive(struct master_key *master, const char *passphrase, struct error *error)
{
	if (crypto_pwhash(master->bytes, sizeof(master->bytes), passphrase, strlen(passphrase),
	                  master->lock.salt, ARGON2_PASSES, ARGON2_MEMORY,
	                  crypto_pwhash_ALG_ARGON2ID13) == 0)
		return true;
	return error_set(error, ERROR_SYSTEM, "there is too little memory to open the key store");
}

static bool make_lock(struct master_key *master, const char *passphrase, struct error *error)
{
	randombytes_buf(master->lock.salt, sizeof(master->lock.salt));
	if (!derive(master, passphrase, error))
		return false;
	seal(master, "", span_of(""), master->lock.proof);
	set_checksum(&master->lock);
	return true;
}

static bool open_lock(struct master_key *master, const char *passphrase, struct error *error)
{
	if (!derive(master, passphrase, error))
		return false;
	char *proof = unseal(master, "", (struct span){(char *)master->lock.proof, BOX_OVERHEAD});
	bool opened = proof != NULL;
	secret_free(proof);
	if (opened)
		return true;
	error_set(error, ERROR_DENIED, "wrong passphrase for the key store");
	return error_advise(error, "if it is lost, remove the endpoints that have stored keys "
	                           "(dunemux endpoint rm NAME), and add them again");
}

struct master_key *key_store_unlock(const char *passphrase, struct error *error)
{
	struct master_key *master = secret_allocate(sizeof(*master));
	bool empty;
	if (load_lock(&master->lock, &empty, error) &&
	    (empty ? make_lock(master, passphrase, error) : open_lock(master, passphrase, error)))
		return master;
	master_key_destroy(master);
	return NULL;
}

struct master_key *master_key_copy(const struct master_key *master)
{
	return memcpy(secret_allocate(sizeof(*master)), master, sizeof(*master));
}

void master_key_destroy(struct master_key *master)
{
	secret_free(master);
}

static bool check_fit(const json_t *root, const struct master_key *master, bool *empty,
                      struct error *error)
{
	struct lock lock;
	if (!read_lock(root, &lock, empty, error))
		return false;
	if (*empty || memcmp(&lock, &master->lock, sizeof(lock)) == 0)
		return true;
	error_set(error, ERROR_CONFLICT, "another dunemux has just started the key store afresh");
	return error_advise(error, "try again");
}

struct addition {
	const struct master_key *master;
	const char *id;
	json_t *box;
};

static bool add_box(void *context, json_t *root, struct error *error)
{
	const struct addition *addition = context;
	bool empty;
	if (!check_fit(root, addition->master, &empty, error))
		return false;
	if (empty) {
		json_object_set_new(root, "lock",
		                    encode(&addition->master->lock, sizeof(struct lock)));
		json_object_set_new(root, "secrets", json_object());
	}
	json_object_set(json_object_get(root, "secrets"), addition->id, addition->box);
	return true;
}

bool key_store_add(const struct master_key *master, const char *owner, const char *secret,
                   char id[SECRET_ID_SIZE], struct error *error)
{
	struct buffer box = {0};
	size_t length = strlen(secret) + BOX_OVERHEAD;
	seal(master, owner, span_of(secret), buffer_reserve(&box, length));
	random_hex(id, SECRET_ID_SIZE);
	struct addition addition = {master, id, encode(box.data, length)};
	bool added = state_file_update(&file, add_box, &addition, error);
	json_decref(addition.box);
	buffer_finish(&box);
	return added;
}

static char *open_box(const struct master_key *master, const char *owner, const char *text,
                      struct error *error)
{
	if (!text) {
		error_set(error, ERROR_CORRUPT, "the key store has lost the secret for %s", owner);
		return NULL;
	}
	struct buffer box = {0};
	char *secret = base64_decode(&box, span_of(text)) ? unseal(master, owner, buffer_span(&box))
	                                                  : NULL;
	buffer_finish(&box);
	if (!secret)
		state_file_damaged(&file, "a secret was altered, or is for another URL", error);
	return secret;
}

char *key_store_read(const struct master_key *master, const char *owner, const char *id,
                     struct error *error)
{
	json_t *root = state_file_read(&file, error);
	bool empty;
	char *secret = NULL;
	if (root && check_fit(root, master, &empty, error))
		secret = open_box(master, owner,
		                  json_get_string(json_object_get(root, "secrets"), id), error);
	json_decref(root);
	return secret;
}

static bool remove_box(void *context, json_t *root, struct error *error)
{
	const char *const *id = context;
	struct lock lock;
	bool empty;
	if (!read_lock(root, &lock, &empty, error))
		return false;
	json_t *secrets = json_object_get(root, "secrets");
	if (json_object_del(secrets, *id) == 0 && json_object_size(secrets) == 0) {
		json_object_del(root, "secrets");
		json_object_del(root, "lock");
	}
	return true;
}

bool key_store_remove(const char *id, struct error *error)
{
	return state_file_update(&file, remove_box, &id, error);
}
