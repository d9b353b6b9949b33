#include "scenarios/runner/backends/backends.h"

#include "faults/spark/launch/application.h"
#include "scenarios/runner/backends/local.h"
#include "scenarios/runner/backends/sim.h"
#include "scenarios/runner/spark/backend.h"

const Backend BACKEND_LOCAL = {
    .name = "local", .title = "real processes", .has_data = true, .run = local_backend_run};

const Backend BACKEND_SIM = {.name = "sim", .title = "a simulation", .run = sim_backend_run};

static const Backend BACKEND_SPARK = {.name = "spark",
                                      .title = "Spark",
                                      .has_data = true,
                                      .takes_master = true,
                                      .event_log = SPARK_EVENT_LOG,
                                      .counterpart = &BACKEND_LOCAL,
                                      .check = spark_backend_check,
                                      .run = spark_backend_run};

const Backend *const BACKENDS[] = {&BACKEND_LOCAL, &BACKEND_SIM, &BACKEND_SPARK, NULL};

const Backend *backend_named(const char *name) {
    const Backend *const *row = BACKENDS;
    while (*row && g_strcmp0((*row)->name, name) != 0) {
        row++;
    }
    return *row;
}
