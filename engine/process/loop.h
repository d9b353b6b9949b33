#pragma once

#include "engine/base/error.h"

#include <uv.h>

// uv_loop_init, but with an error where libuv would abort for want of descriptors.
bool loop_init(uv_loop_t *loop, GError **error);
