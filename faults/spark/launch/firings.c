#include "faults/spark/launch/firings.h"

#include <stdlib.h>
#include <string.h>

#define FOR_REDUCER " for reducer "

// The plugin writes "STAGE[PARTITION]", and after it " at POINT" or " for reducer N".
const Injector *spark_firings_read(const EventList *events, FaultList faults, Arena *arena) {
    Injector *injector = injector_new(NULL, faults.items, faults.count, arena);
    for (int32_t i = 0; i < events->count; i++) {
        const Event *event = &events->items[i];
        const bool fires =
            event->type == EVENT_FAULT_FIRED && event->number >= 0 && event->number < faults.count;
        const char *partition = fires && event->text ? strrchr(event->text, '[') : NULL;
        if (partition) {
            const char *reducer = strstr(partition, FOR_REDUCER);
            injector_note_target(injector, (int32_t)event->number, (int32_t)strtol(partition + 1, NULL, 10),
                                 reducer ? (int32_t)strtol(reducer + strlen(FOR_REDUCER), NULL, 10) : NONE);
        }
    }
    return injector;
}
