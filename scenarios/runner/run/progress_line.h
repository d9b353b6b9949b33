// The one line of a terminal on which a long command shows how far it is.
#pragma once

// Replaces the line. The text may hold users' names, and is cut to the terminal's width.
void progress_line_show(int terminal, const char *text);
void progress_line_clear(int terminal);
