/* Puts ssh's questions to the person at the terminal, if there is one. */
#pragma once

#include "cli/invocation.h"

void login_prompt_install(struct invocation *invocation);
