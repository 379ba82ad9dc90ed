/* Asking for the key store's passphrase, whenever an operation turns out to need it. */
#pragma once

#include "cli/invocation.h"

/* Does nothing where there is no terminal to ask on. Lasts as long as the invocation's scope. */
void passphrase_prompt_install(struct invocation *invocation);
