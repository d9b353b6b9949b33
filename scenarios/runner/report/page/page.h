#pragma once

#include "faults/oracle/oracle.h"

// Writes the run as one self-contained HTML page, titled by the header's name.
bool page_write(const char *path, const TraceHeader *header, const EventList *events,
                const Judgement *judgement, GError **error);
