// Linked into every program of a TSan build, to tell it what it cannot see in libraries built without it.
#include <glib.h>
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))

void __tsan_acquire(void *address);
void __tsan_release(void *address);
const char *__tsan_default_suppressions(void);
void __real_g_async_queue_push(GAsyncQueue *queue, void *item);
EXPORTED void __wrap_g_async_queue_push(GAsyncQueue *queue, void *item);
void *__real_g_async_queue_pop(GAsyncQueue *queue);
EXPORTED void *__wrap_g_async_queue_pop(GAsyncQueue *queue);

EXPORTED const char *__tsan_default_suppressions(void) {
    // libuv closes descriptors by a bare system call, so a number that is used again seems to be shared.
    return "race_top:pipe2$\n"
           "race_top:eventfd$\n"
           "race_top:socketpair$\n"
           "race_top:epoll_create1$\n"
           "race:^close_end$\n"
           // GLib guards its own queues with bare futexes.
           "race:g_queue_pop_tail\n";
}

// What is put in a queue happens before it is taken out.
EXPORTED void __wrap_g_async_queue_push(GAsyncQueue *queue, void *item) {
    __tsan_release(queue);
    __real_g_async_queue_push(queue, item);
}

EXPORTED void *__wrap_g_async_queue_pop(GAsyncQueue *queue) {
    void *item = __real_g_async_queue_pop(queue);
    __tsan_acquire(queue);
    return item;
}

// Criterion shares memory with each test's process at 0x200000000000 + (rand_r() << 24), and TSan keeps
// nearly all of that range for itself. This picks from the part that is left to programs.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc names it with a reserved word
EXPORTED int rand_r(unsigned *state) {
    enum {
        FIRST_FREE = 0x350000,
        FREE_PLACES = 0x1000,
    };
    return FIRST_FREE + (int)(++*state % FREE_PLACES);
}
