// Small random scenarios without faults: any graph of operators, under any cluster settings.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// YAML, to be freed with g_free. Without `indeterminate` nothing calls rand() or deals records round-robin.
char *random_job_text(uint64_t seed, bool indeterminate);
