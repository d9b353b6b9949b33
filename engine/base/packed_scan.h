// Finds where a msgpack value ends. msgpack-c allocates whatever an array's header claims, so a value is
// given to it only once all of it is known to be there.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// All zeros is the start of a value.
typedef struct {
    uint64_t length; // of the items seen, with bodies that may not have arrived yet
    uint64_t seen;
    uint64_t announced; // by arrays and maps
} PackedScan;

// Whether the value at `bytes` is whole. If not, it may be called again when more has arrived.
bool packed_scan(PackedScan *scan, const char *bytes, size_t size);

// The least that the value's length can turn out to be.
static inline uint64_t packed_scan_least(const PackedScan *scan) {
    return scan->length + scan->announced + 1 - scan->seen;
}
