// Tells a file that is not text from its first bytes, before anything runs.
#pragma once

// What the file is, if it would read as nonsense, to follow "the input is"; otherwise NULL. Free it.
char *text_file_foreign_format(const char *path);
