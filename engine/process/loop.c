#include "engine/process/loop.h"

#include <sys/eventfd.h>
#include <unistd.h>

enum {
    LOOP_DESCRIPTORS = 8
};

bool loop_init(uv_loop_t *loop, GError **error) {
    int spare[LOOP_DESCRIPTORS];
    size_t opened = 0;
    while (opened < G_N_ELEMENTS(spare) && (spare[opened] = eventfd(0, EFD_CLOEXEC)) >= 0) {
        opened++;
    }
    const bool enough = opened == G_N_ELEMENTS(spare);
    while (opened > 0) {
        close(spare[--opened]);
    }
    const int status = enough ? uv_loop_init(loop) : UV_EMFILE;
    return status == 0 || fail_testbed(error, "cannot start an event loop: %s", uv_strerror(status));
}
