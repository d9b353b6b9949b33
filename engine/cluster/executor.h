// The program of an executor process, and of a shuffle service, which is an executor with no tasks.
#pragma once

#include "engine/base/error.h"

// Serves requests on the descriptors of protocol.h until the driver closes them. The working folder is the
// run's scratch folder.
bool executor_serve(GError **error);
