#include "engine/base/packed_scan.h"

enum {
    FIXED_MAP = 0x80,
    FIXED_ARRAY = 0x90,
    FIXED_STRING = 0xa0,
    FIRST_LISTED = 0xc0,
    NEGATIVE_INTEGER = 0xe0,
};

typedef struct {
    uint8_t count_width; // of the count after the marker
    uint8_t fixed_bytes; // after that
    uint8_t items_each;  // 0 if the count is of bytes
} Format;

// clang-format off
static const Format FORMATS[NEGATIVE_INTEGER - FIRST_LISTED] = {
    {0, 0, 0}, {0, 0, 0}, {0, 0, 0}, {0, 0, 0},             // nil, unused, false, true
    {1, 0, 0}, {2, 0, 0}, {4, 0, 0},                        // bin
    {1, 1, 0}, {2, 1, 0}, {4, 1, 0},                        // ext
    {0, 4, 0}, {0, 8, 0},                                   // float
    {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0},             // uint
    {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0},             // int
    {0, 2, 0}, {0, 3, 0}, {0, 5, 0}, {0, 9, 0}, {0, 17, 0}, // fixext
    {1, 0, 0}, {2, 0, 0}, {4, 0, 0},                        // str
    {2, 0, 1}, {4, 0, 1},                                   // array
    {2, 0, 2}, {4, 0, 2},                                   // map
};
// clang-format on

static bool scan_listed(PackedScan *scan, const uint8_t *item, size_t size) {
    const Format format = FORMATS[*item - FIRST_LISTED];
    if (size <= format.count_width) {
        return false;
    }
    uint64_t count = 0;
    for (int i = 1; i <= format.count_width; i++) {
        count = count << 8U | item[i];
    }
    scan->length += format.count_width + format.fixed_bytes + (format.items_each ? 0 : count);
    scan->announced += format.items_each * count;
    return true;
}

bool packed_scan(PackedScan *scan, const char *bytes, size_t size) {
    PackedScan at = *scan;
    for (; at.seen <= at.announced && at.length < size; at.length++, at.seen++) {
        const uint8_t *item = (const uint8_t *)bytes + at.length;
        if (*item < FIXED_MAP || *item >= NEGATIVE_INTEGER) {
            continue;
        }
        if (*item < FIXED_STRING) {
            at.announced += *item < FIXED_ARRAY ? 2 * (*item - FIXED_MAP) : *item - FIXED_ARRAY;
        } else if (*item < FIRST_LISTED) {
            at.length += *item - FIXED_STRING;
        } else if (!scan_listed(&at, item, size - at.length)) {
            break;
        }
    }
    *scan = at;
    return at.seen > at.announced && at.length <= size;
}
