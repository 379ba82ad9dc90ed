#include "base/digest.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

/*
 * OpenSSL uses the processor's SHA instructions, and libsodium does not. Its EVP interface would
 * first load a config file and providers, on the event loop and inside sandboxes.
 */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

struct digest {
	SHA256_CTX context;
};

struct digest *digest_create(void)
{
	struct digest *digest = xmalloc(sizeof(*digest));
	SHA256_Init(&digest->context);
	return digest;
}

void digest_destroy(struct digest *digest)
{
	free(digest);
}

void digest_add(struct digest *digest, struct span bytes)
{
	SHA256_Update(&digest->context, bytes.data, bytes.length);
}

void digest_read(const struct digest *digest, char checksum[CHECKSUM_SIZE])
{
	SHA256_CTX copy = digest->context;
	unsigned char sum[SHA256_DIGEST_LENGTH];
	SHA256_Final(sum, &copy);
	sodium_bin2hex(checksum, CHECKSUM_SIZE, sum, sizeof(sum));
}

void digest_of(struct span bytes, char checksum[CHECKSUM_SIZE])
{
	struct digest *digest = digest_create();
	digest_add(digest, bytes);
	digest_read(digest, checksum);
	digest_destroy(digest);
}

void random_hex(char *out, size_t size)
{
	randombytes_buf(out, size - 1);
	for (size_t i = 0; i + 1 < size; i++)
		out[i] = "0123456789abcdef"[out[i] & 0xf];
	out[size - 1] = '\0';
}

void random_uuid(char out[UUID_SIZE])
{
	random_hex(out, UUID_SIZE);
	out[8] = out[13] = out[18] = out[23] = '-';
	out[14] = '4';
	out[19] = "89ab"[randombytes_uniform(4)];
}
