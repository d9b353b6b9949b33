// A header may declare millions of partitions that never run.
#include "faults/oracle/judge.h"

void *pages_item(Arena *arena, void ***pages, int32_t count, size_t item_size, int32_t index) {
    g_assert(index >= 0 && index < count);
    if (!*pages) {
        *pages = ARENA_NEW(arena, void *, (count + PAGE_ITEMS - 1) / PAGE_ITEMS);
    }
    void **page = &(*pages)[index / PAGE_ITEMS];
    if (!*page) {
        *page = arena_alloc(arena, item_size * (size_t)MIN(count, PAGE_ITEMS));
    }
    return pages_peek(*pages, item_size, index);
}
