#include "engine/base/utf8.h"

#include <stdint.h>
#include <string.h>

static const uint64_t HIGH_BITS = 0x8080808080808080ULL;

// The length of the character that starts here, which is not ASCII; negated, if it is malformed.
static int measure_sequence(const uint8_t *at, size_t left) {
    const uint8_t lead = at[0];
    if (lead < 0xC2 || lead > 0xF4) {
        return -1;
    }
    const int length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    uint8_t least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    uint8_t most = lead == 0xF4 ? 0x8F : 0xBF;
    for (int i = 1; i < length; i++, least = 0x80, most = 0xBF) {
        if ((size_t)i == left || at[i] < least || at[i] > most) {
            return -i;
        }
    }
    const bool is_surrogate = lead == 0xED && at[1] >= 0xA0;
    return is_surrogate ? -length : length;
}

static const uint8_t *skip_ascii(const uint8_t *at, const uint8_t *end) {
    uint64_t words[4];
    for (; (size_t)(end - at) >= sizeof words; at += sizeof words) {
        memcpy(words, at, sizeof words);
        if ((words[0] | words[1] | words[2] | words[3]) & HIGH_BITS) {
            break;
        }
    }
    while (at < end && *at < 0x80) {
        at++;
    }
    return at;
}

static size_t valid_length(const uint8_t *bytes, size_t length) {
    const uint8_t *end = bytes + length;
    const uint8_t *at = bytes;
    while (at < end) {
        if (*at < 0x80) {
            at = skip_ascii(at, end);
            continue;
        }
        const int step = measure_sequence(at, (size_t)(end - at));
        if (step < 0) {
            break;
        }
        at += step;
    }
    return (size_t)(at - bytes);
}

bool utf8_is_valid(const char *bytes, size_t length) {
    return valid_length((const uint8_t *)bytes, length) == length;
}

GString *utf8_repair(const char *bytes, size_t length) {
    GString *out = g_string_sized_new(length);
    for (size_t at = 0; at < length;) {
        const size_t valid = valid_length((const uint8_t *)bytes + at, length - at);
        g_string_append_len(out, bytes + at, (gssize)valid);
        at += valid;
        if (at < length) {
            g_string_append(out, "\uFFFD");
            at += (size_t)-measure_sequence((const uint8_t *)bytes + at, length - at);
        }
    }
    return out;
}
