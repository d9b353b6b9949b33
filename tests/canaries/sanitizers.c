// Usage: sanitizer_canary BUG
// Exits 0 and prints nothing, while a child has the named bug, as an executor's might go unseen by a test.
// ci/sanitize fails if it does not notice.
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// Volatile, so that the compiler neither warns of the bugs nor removes them.
static void *(*volatile const allocate)(size_t) = malloc;

static void *count(void *counter) {
    ++*(volatile int *)counter;
    return NULL;
}

static void misbehave(const char *bug) {
    int *number = allocate(sizeof *number);
    *number = strcmp(bug, "overflow") == 0 ? INT_MAX : 0;
    count(number + (strcmp(bug, "overrun") == 0));
    for (int i = 0; i < 8 && strcmp(bug, "leak") == 0; i++) { // the last pointer may linger in a register
        allocate(1);
    }
    pthread_t thread;
    if (strcmp(bug, "race") == 0 && pthread_create(&thread, NULL, count, number) == 0) {
        count(number);
        pthread_join(thread, NULL);
    }
    free(number);
}

int main(int argc, char **argv) {
    if (argc == 2 && fork() == 0) {
        close(STDERR_FILENO);
        misbehave(argv[1]);
        return 0;
    }
    wait(NULL);
    return 0;
}
