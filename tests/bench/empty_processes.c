// Starts three libuv processes that do nothing, and waits for them: the floor under a run with three
// executors.
#include <uv.h>

enum {
    CHILDREN = 3
};

static void on_child_exit(uv_process_t *process, int64_t status, int signal) {
    *(int *)process->data |= status != 0 || signal != 0;
    uv_close((uv_handle_t *)process, NULL);
}

int main(int argc, char **argv) {
    uv_loop_t *loop = uv_default_loop();
    uv_process_t children[CHILDREN];
    char *arguments[] = {argv[0], "child", NULL};
    const uv_process_options_t options = {.exit_cb = on_child_exit, .file = argv[0], .args = arguments};
    int failed = 0;
    for (int i = 0; argc == 1 && i < CHILDREN; i++) {
        children[i].data = &failed;
        failed |= uv_spawn(loop, &children[i], &options) != 0;
    }
    uv_run(loop, UV_RUN_DEFAULT);
    return failed;
}
