#pragma once

#include "faults/oracle/oracle.h"

// What assets/page.js draws. A large run is aggregated here, so the page's size is bounded.
void page_data_to_json(Json *json, const TraceHeader *header, const EventList *events,
                       const Judgement *judgement);
