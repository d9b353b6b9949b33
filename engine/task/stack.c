#include "engine/task/stack.h"

#include <errno.h>

// The deepest expression takes under 256 KiB, and a join about 3 KiB. There is no more to spare, since
// valgrind marks and searches all of a stack, used or not.
enum {
    LEAST_BYTES = 1024 * 1024,
    BYTES_PER_DATASET = 8 * 1024,
    SHALLOW_DEPTH = 64, // fits in the least
};

bool start_task_thread(pthread_t *thread, int32_t depth, ThreadFunction *function, void *context,
                       GError **error) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, LEAST_BYTES + (size_t)depth * BYTES_PER_DATASET);
    const int failure = pthread_create(thread, &attributes, function, context);
    pthread_attr_destroy(&attributes);
    errno = failure;
    return failure == 0 || fail_errno(error, "cannot start a task thread");
}

bool call_with_stack_for(int32_t depth, ThreadFunction *function, void *context, GError **error) {
    if (depth <= SHALLOW_DEPTH) {
        function(context);
        return true;
    }
    pthread_t thread;
    if (!start_task_thread(&thread, depth, function, context, error)) {
        return false;
    }
    pthread_join(thread, NULL);
    return true;
}
