// One self-contained HTML page. It draws the JSON that the command prints, so the two cannot disagree.
#pragma once

#include "faults/oracle/oracle.h"

typedef enum {
    PAGE_RUN,         // the report is that of `check`
    PAGE_APPLICATION, // of `audit` on one log
    PAGE_FOLDER,      // of `audit` on many
    PAGE_VERIFY,
} PageKind;

enum {
    PAGE_MAX_EVENTS = 20 * 1000 * 1000 // a browser takes no longer script
};

typedef struct {
    PageKind kind;
    const char *name;
    const char *report; // JSON Lines
    const Trace *trace; // NULL if there is no one run to draw; and then so is the judgement
    const Judgement *judgement;
} Page;

bool page_write(const char *path, const Page *page, GError **error);

// The page of a trace alone.
bool page_write_trace(const char *path, const Trace *trace, const Judgement *judgement, GError **error);
