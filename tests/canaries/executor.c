// restage with a deliberate memory bug in its executors, chosen by $CANARY, to prove that --memcheck can
// fail. The linker sends the executors' calls of workers_launch here; the shipped command has none of this.
#include "engine/cluster/workers.h"

#include <stdlib.h>

bool __real_workers_launch(Workers *pool, int32_t id, const Launch *launch, Arena *arena, GError **error);

static __attribute__((noinline)) void misbehave(const char *how) {
    volatile char *volatile block = malloc(8);
    if (g_strcmp0(how, "write") == 0) {
        block[g_random_int_range(8, 9)] = 1;
    }
    if (g_strcmp0(how, "leak") != 0) {
        free((void *)block);
    }
    block = NULL;
}

// Only executor 1 misbehaves, in the incarnation that $CANARY_INCARNATION names.
bool __wrap_workers_launch(Workers *pool, int32_t id, const Launch *launch, Arena *arena, GError **error) {
    const char *incarnation = g_getenv("CANARY_INCARNATION");
    if (launch->executor == 1 && incarnation &&
        launch->incarnation == g_ascii_strtoll(incarnation, NULL, 10)) {
        misbehave(g_getenv("CANARY"));
    }
    return __real_workers_launch(pool, id, launch, arena, error);
}
