#include "faults/spark/launch/process.h"

#include "engine/process/interrupt.h"
#include "engine/process/run.h"

enum {
    GRACE_MS = 10 * 1000 // a driver that is asked to stop first tells its cluster
};

bool process_tree_run(const ProcessRequest *request, int *status, GError **error) {
    const ProcessOptions options = {
        .argv = (const char *const *)request->argv,
        .environment = (const char *const *)request->environment,
        .folder = request->working_folder,
        .tree = TREE_SESSION,
        .streams = {stream_descriptor(request->streams[0]), stream_descriptor(request->streams[1]),
                    stream_descriptor(request->streams[2])},
    };
    ProcessResult result;
    if (!process_run(&options, (ProcessLimits){request->timeout_ms, GRACE_MS}, &result, error)) {
        return false;
    }
    *status = result.exit.signal != 0 ? 128 + result.exit.signal : result.exit.status;
    if (interrupted()) {
        return fail_testbed(error, "interrupted");
    }
    return result.ending == PROCESS_FINISHED ||
           fail_testbed(error, "Spark had not finished after %g s; --timeout raises that limit",
                        (double)request->timeout_ms / 1000);
}
