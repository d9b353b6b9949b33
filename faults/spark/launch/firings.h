// What the plugin's faults acted on.
#pragma once

#include "faults/inject/injector.h"

// An injector that has noted the partition and reducer of each firing in Spark's trace.
const Injector *spark_firings_read(const EventList *events, FaultList faults, Arena *arena);
