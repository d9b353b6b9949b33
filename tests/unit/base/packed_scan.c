#include "engine/base/packed_scan.h"

#include <criterion/criterion.h>
#include <msgpack.h>

// msgpack-c is the reference: a value is whole from just the byte at which it can unpack it.
Test(packed_scan, agrees_with_the_library_on_every_marker) {
    for (int marker = 0; marker <= UINT8_MAX; marker++) {
        const bool wide =
            marker == 0xc6 || marker == 0xc9 || marker == 0xdb || marker == 0xdd || marker == 0xdf;
        // An array of the value and a zero. The count after the marker is 2, or 0 if it has one byte.
        const char bytes[40] = {(char)0x92, (char)marker, 0, wide ? 0 : 2, 0, wide ? 2 : 0};
        size_t length = 0;
        msgpack_unpacked value;
        msgpack_unpacked_init(&value);
        const msgpack_unpack_return status = msgpack_unpack_next(&value, bytes, sizeof bytes, &length);
        msgpack_unpacked_destroy(&value);
        cr_assert_eq(status == MSGPACK_UNPACK_SUCCESS, marker != 0xc1, "%#x", marker);
        PackedScan scan = {0};
        for (size_t size = 0; marker != 0xc1 && size <= length; size++) {
            if (packed_scan(&scan, bytes, size) != (size == length) || packed_scan_least(&scan) > length) {
                cr_assert_fail("marker %#x at %zu of %zu bytes", marker, size, length);
            }
        }
    }
}
