// Prints the random job of a seed, for the soak in explore.py.
#include "tests/support/random_job.h"

#include <glib.h>
#include <stdio.h>

int main(int argc, char **argv) {
    guint64 seed = 0;
    if (argc != 2 || !g_ascii_string_to_unsigned(argv[1], 10, 0, G_MAXUINT64, &seed, NULL)) {
        fputs("usage: random_job SEED\n", stderr);
        return 2;
    }
    g_autofree char *text = random_job_text(seed, true);
    fputs(text, stdout);
    return 0;
}
