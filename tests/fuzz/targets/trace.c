#include "tests/fuzz/targets.h"

bool fuzz_trace(FuzzInput input, GError **error) {
    FILE *file = fmemopen((void *)input.bytes, input.size, "r");
    g_autoptr(Trace) trace = trace_read_stream(file, "trace", error);
    fclose(file);
    if (trace && setup_is_small(&trace->header.setup)) {
        present_trace(trace);
    }
    return trace != NULL;
}
