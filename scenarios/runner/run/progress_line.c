#include "scenarios/runner/run/progress_line.h"

#include "engine/base/text.h"

#include <sys/ioctl.h>

enum {
    DEFAULT_COLUMNS = 80
};

void progress_line_show(int terminal, const char *text) {
    g_autofree char *shown = visible_text(text);
    struct winsize size = {0};
    ioctl(terminal, TIOCGWINSZ, &size);
    const int columns = size.ws_col > 1 ? size.ws_col - 1 : DEFAULT_COLUMNS;
    g_autofree char *fitted =
        g_utf8_substring(g_strdelimit(shown, "\n", ' '), 0, MIN(columns, g_utf8_strlen(shown, -1)));
    dprintf(terminal, "\r%s\033[K", fitted);
}

void progress_line_clear(int terminal) {
    progress_line_show(terminal, "");
}
