/* The scheme of an endpoint's URL chooses its driver. A new kind of endpoint is one row here. */
#include <string.h>

#include "backend/drivers/detect.h"
#include "backend/drivers/local/driver.h"
#include "backend/drivers/remote/driver.h"
#include "backend/drivers/socket/driver.h"

static const struct {
	const char *scheme;
	const struct driver *driver;
	bool one_terminal;
} table[] = {
	{LOCAL_URL, &local_driver},
	{"ssh://", &ssh_driver},
	{"docker://", &container_driver},
	{"podman://", &container_driver},
	{"k8s://", &container_driver},
	{COMMAND_SCHEME, &command_driver},
	{"http://", &detecting_driver},
	{"https://", &detecting_driver},
	{"http://", &share_driver, .one_terminal = true},
	{"https://", &share_driver, .one_terminal = true},
	{"ws://", &socket_driver, .one_terminal = true},
	{"wss://", &socket_driver, .one_terminal = true},
};

struct backend *backend_create(struct loop *loop, const struct backend_config *config,
                               struct error *error)
{
	for (size_t i = 0; i < COUNT_OF(table); i++) {
		const struct driver *driver = table[i].driver;
		if (table[i].one_terminal != config->one_terminal ||
		    strncasecmp(config->url, table[i].scheme, strlen(table[i].scheme)) != 0)
			continue;
		struct backend *backend = backend_create_with(loop, config->name, driver);
		if (!driver->init || driver->init(backend, config, error))
			return backend;
		backend_destroy(backend);
		return NULL;
	}
	error_set(error, ERROR_USAGE, "the URL of endpoint \"%s\" is not http or https",
	          config->name);
	error_advise(error, "write it like https://bridge.example.com");
	return NULL;
}
