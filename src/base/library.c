#include "base/library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static bool fill(const char *file, const char *const *names, void **table)
{
	void *library = dlopen(file, RTLD_LAZY);
	for (size_t i = 0; library && names[i]; i++) {
		table[i] = dlsym(library, names[i]);
		if (!table[i])
			library = table[0] = NULL;
	}
	return library != NULL;
}

bool library_load(const char *file, const char *const *names, void *table, struct error *error)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	pthread_mutex_lock(&lock);
	bool loaded = *(void **)table || fill(file, names, table);
	pthread_mutex_unlock(&lock);
	if (loaded)
		return true;
	error_set(error, ERROR_UNSUPPORTED, "cannot load %s", dlerror());
	return error_advise(error, "install or upgrade %.*s", (int)strcspn(file, "."), file);
}
