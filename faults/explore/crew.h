// Threads that outlive the searches they serve, as a scheduler process that one of them started must.
#pragma once

#include "engine/base/arena.h"

#include <stdbool.h>

typedef struct Crew Crew;

// The caller is thread 0, so a crew of one starts nothing.
Crew *crew_new(int32_t threads);
void crew_free(Crew *crew);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Crew, crew_free)

int32_t crew_size(const Crew *crew);

// Calls `work` once for each item below `count`, starting them in order, and returns when all are done.
// After a call has returned false, no more are started. `scratch` is the thread's own, and is empty.
typedef bool (*CrewWork)(void *context, int32_t thread, int64_t item, Arena *scratch);
void crew_share(Crew *crew, int64_t count, CrewWork work, void *context);
