// Functions of regular expressions. PCRE2 runs a translation of Java's pattern, and a pattern that is plain
// text skips it.
#include "engine/base/utf8.h"
#include "engine/data/expr/regex/java_regex.h"
#include "engine/data/expr/text.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
    ASCII_CHARACTERS = 128
};

typedef struct {
    Text source;
    Text literal;           // what it matches, if `code` is NULL
    pcre2_code *code;       // in an arena, and so never freed
    pcre2_code *plain_code; // for SUBJECT_PLAIN, or NULL
    // For one class of characters, such as [,;] or \s+: which ASCII ones are in it. Otherwise NULL.
    const bool *members;
} Pattern;

// Matches one string after another.
typedef struct {
    const Call *call;
    Pattern pattern;
    pcre2_match_data *groups;
    Text subject;
    const pcre2_code *code; // that suits the subject
    bool by_members;
    bool failed;
} Matcher;

static void matcher_clear(Matcher *matcher) {
    pcre2_match_data_free(matcher->groups);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matcher, matcher_clear)

static void *allocate_in_arena(size_t size, void *arena) {
    return arena_alloc(arena, size);
}

static void leave_to_arena(void *memory, void *arena) {
    (void)memory;
    (void)arena;
}

static bool read_as_literal(Arena *arena, Pattern *pattern) {
    char *bytes = arena_take(arena, pattern->source.length + 1);
    size_t length = 0;
    for (const char *at = pattern->source.bytes; at < text_end(pattern->source); at++) {
        if (*at == '\\' && at + 1 < text_end(pattern->source) && g_ascii_ispunct(at[1])) {
            at++;
        } else if (strchr("\\^$.|?*+()[]{}", *at)) {
            return false;
        }
        bytes[length++] = *at;
    }
    pattern->literal = (Text){bytes, length};
    return true;
}

static bool is_one_class(Text source) {
    source.length -= source.length > 0 && text_end(source)[-1] == '+';
    if (source.length == 2 && source.bytes[0] == '\\') {
        return memchr("sSwWdD", source.bytes[1], 6) != NULL;
    }
    return source.length > 2 && source.bytes[0] == '[' &&
           memchr(source.bytes, ']', source.length) == text_end(source) - 1;
}

static const bool *list_members(Arena *arena, const pcre2_code *code) {
    bool *members = ARENA_NEW(arena, bool, ASCII_CHARACTERS);
    pcre2_match_data *groups = pcre2_match_data_create(1, NULL);
    for (int byte = 0; byte < ASCII_CHARACTERS; byte++) {
        members[byte] = pcre2_match(code, &(PCRE2_UCHAR){(PCRE2_UCHAR)byte}, 1, 0, 0, groups, NULL) > 0;
    }
    pcre2_match_data_free(groups);
    return members;
}

static pcre2_code *compile_for(Arena *arena, Text source, Subject subject, GError **error) {
    const char *mistake = NULL;
    g_autofree char *translated = java_regex_translate(source, subject, &mistake);
    PCRE2_UCHAR cause[128];
    if (translated) {
        pcre2_compile_context *context = pcre2_compile_context_create(
            pcre2_general_context_create(allocate_in_arena, leave_to_arena, arena));
        pcre2_set_newline(context, PCRE2_NEWLINE_LF);
        int failure = 0;
        pcre2_code *code = pcre2_compile((PCRE2_SPTR)translated, PCRE2_ZERO_TERMINATED, PCRE2_UTF, &failure,
                                         &(size_t){0}, context);
        if (code) {
            return code;
        }
        pcre2_get_error_message(failure, cause, sizeof cause);
        mistake = (const char *)cause;
    }
    fail_input(error, "'%.*s' is not a regular expression that restage takes: %s",
               (int)MIN(source.length, 100), source.bytes, mistake);
    return NULL;
}

static bool compile_pattern(Arena *arena, Text source, Pattern *pattern, GError **error) {
    *pattern = (Pattern){.source = source};
    return read_as_literal(arena, pattern) ||
           (pattern->code = compile_for(arena, source, SUBJECT_ANY, error));
}

static bool prepare_pattern(Arena *arena, Expr *expr, GError **error) {
    const Column *source = literal_argument(expr, 1);
    Pattern *pattern = source ? ARENA_NEW(arena, Pattern, 1) : NULL;
    expr->prepared = pattern;
    if (source && !compile_pattern(arena, source->texts[0], pattern, error)) {
        return false;
    }
    if (source && pattern->code) {
        pattern->plain_code = compile_for(arena, pattern->source, SUBJECT_PLAIN, NULL);
    }
    if (source && pattern->code && is_one_class(pattern->source)) {
        pattern->members = list_members(arena, pattern->code);
    }
    return true;
}

static bool use_pattern(Matcher *matcher, Text source) {
    const Call *call = matcher->call;
    const Text current = matcher->pattern.source;
    if (current.bytes &&
        (call->expr->prepared ||
         (current.length == source.length && memcmp(current.bytes, source.bytes, source.length) == 0))) {
        return true;
    }
    g_autoptr(GError) mistake = NULL;
    if (call->expr->prepared) {
        matcher->pattern = *(const Pattern *)call->expr->prepared;
    } else if (!compile_pattern(call->arena, source, &matcher->pattern, &mistake)) {
        return call_fail(call, "%s", mistake->message);
    }
    pcre2_match_data_free(g_steal_pointer(&matcher->groups));
    if (matcher->pattern.code) {
        uint32_t captures = 0;
        pcre2_pattern_info(matcher->pattern.code, PCRE2_INFO_CAPTURECOUNT, &captures);
        matcher->groups = pcre2_match_data_create(captures + 1, NULL);
    }
    return true;
}

static bool is_ascii(Text text) {
    unsigned char all_bits = 0;
    for (size_t at = 0; at < text.length; at++) {
        all_bits |= (unsigned char)text.bytes[at];
    }
    return all_bits < ASCII_CHARACTERS;
}

// The subject is checked once here, since PCRE2 would check all the rest of it again at every match.
static bool start_row(Matcher *matcher, int64_t row) {
    const Call *call = matcher->call;
    if (!use_pattern(matcher, CELL(&call->arguments[1], texts, row))) {
        return false;
    }
    Text subject = CELL(&call->arguments[0], texts, row);
    const Pattern *pattern = &matcher->pattern;
    const bool ascii = pattern->code && is_ascii(subject);
    matcher->by_members = pattern->members && ascii;
    const bool plain =
        ascii && !pattern->members && pattern->plain_code && !memchr(subject.bytes, '\r', subject.length);
    matcher->code = plain ? pattern->plain_code : pattern->code;
    if (pattern->code && !ascii && !utf8_is_valid(subject.bytes, subject.length)) {
        g_autoptr(GString) valid = utf8_repair(subject.bytes, subject.length);
        subject = (Text){arena_copy(call->arena, valid->str, valid->len), valid->len};
    }
    matcher->subject = subject;
    return true;
}

static Text matched_group(const Matcher *matcher, size_t group) {
    const size_t *offsets = pcre2_get_ovector_pointer(matcher->groups) + 2 * group;
    if (offsets[0] == PCRE2_UNSET || offsets[1] < offsets[0]) {
        return (Text){matcher->subject.bytes, 0};
    }
    return (Text){matcher->subject.bytes + offsets[0], offsets[1] - offsets[0]};
}

static bool find_members(const Pattern *pattern, const char *from, const char *end, Text *match) {
    while (from < end && !pattern->members[(unsigned char)*from]) {
        from++;
    }
    const bool repeats = text_end(pattern->source)[-1] == '+';
    *match = (Text){from, from < end};
    while (repeats && text_end(*match) < end && pattern->members[(unsigned char)*text_end(*match)]) {
        match->length++;
    }
    return from < end;
}

static bool find_from(Matcher *matcher, const char *from, Text *match) {
    const Text subject = matcher->subject;
    if (matcher->by_members) {
        return find_members(&matcher->pattern, from, text_end(subject), match);
    }
    if (!matcher->pattern.code) {
        *match = matcher->pattern.literal;
        match->bytes = text_find(text_between(from, text_end(subject)), *match);
        return match->bytes != NULL;
    }
    const int result = pcre2_match(matcher->code, (PCRE2_SPTR)subject.bytes, subject.length,
                                   (size_t)(from - subject.bytes), PCRE2_NO_UTF_CHECK, matcher->groups, NULL);
    if (result < PCRE2_ERROR_NOMATCH) {
        matcher->failed = !call_fail(matcher->call, "the regular expression backtracks too much");
    } else if (result > 0) {
        *match = matched_group(matcher, 0);
    }
    return result > 0;
}

static bool test_for_match(Call *call) {
    g_auto(Matcher) matcher = {.call = call};
    FOR_EACH_PRESENT_ROW(call, row) {
        Text match;
        if (matcher.failed || !start_row(&matcher, row)) {
            return false;
        }
        call->out->bools[row] = find_from(&matcher, matcher.subject.bytes, &match);
    }
    return !matcher.failed;
}

static bool extract_row(Matcher *matcher, int64_t group, Text *out) {
    if (!find_from(matcher, matcher->subject.bytes, out)) {
        *out = (Text){"", 0};
        return !matcher->failed;
    }
    if (group < 0 || group >= (matcher->groups ? pcre2_get_ovector_count(matcher->groups) : 1)) {
        return call_fail(matcher->call, "the regular expression has no group %" G_GINT64_FORMAT, group);
    }
    *out = group ? matched_group(matcher, (size_t)group) : *out;
    return true;
}

static bool extract_group(Call *call) {
    g_auto(Matcher) matcher = {.call = call};
    FOR_EACH_PRESENT_ROW(call, row) {
        const int64_t group = call->expr->argument_count > 2 ? CELL(&call->arguments[2], ints, row) : 1;
        if (!start_row(&matcher, row) || !extract_row(&matcher, group, &call->out->texts[row])) {
            return false;
        }
    }
    return true;
}

typedef ARENA_LIST(Text) TextList;

static bool add_part(const Call *call, TextList *parts, const char *start, const char *end) {
    // Growing leaves the old copies in the arena, so each is counted.
    if (parts->count == parts->capacity && !call_reserve(call, 2 * (uint64_t)parts->capacity, sizeof(Text))) {
        return false;
    }
    *ARENA_PUSH(call->arena, *parts) = text_between(start, end);
    return true;
}

// As Java's split: an empty match at the very start makes no part. Spark's own rule for an empty pattern
// drops the empty last part too.
static bool split_row(Matcher *matcher, int64_t limit, TextList *parts) {
    const Text subject = matcher->subject;
    const char *end = text_end(subject);
    const char *start = subject.bytes;
    Text match;
    for (const char *from = start; limit != 1 && subject.length > 0 && find_from(matcher, from, &match);) {
        if (match.bytes == end && matcher->pattern.source.length == 0) {
            break;
        }
        if (text_end(match) > subject.bytes) {
            if (!add_part(matcher->call, parts, start, MAX(start, match.bytes))) {
                return false;
            }
            start = text_end(match);
            limit -= limit > 0;
        }
        if (text_end(match) == end && (match.length == 0 || from == end)) {
            break;
        }
        from = match.length && text_end(match) > from ? text_end(match)
                                                      : next_character(MAX(from, match.bytes), end);
    }
    return !matcher->failed && add_part(matcher->call, parts, start, end);
}

static bool split(Call *call) {
    g_auto(Matcher) matcher = {.call = call};
    TextList parts = {.capacity = (int32_t)MIN(call->count, BATCH_ROWS) * 4};
    parts.items = ARENA_TAKE(call->arena, Text, parts.capacity);
    FOR_EACH_PRESENT_ROW(call, row) {
        const int64_t first = parts.count;
        const int64_t limit = call->expr->argument_count > 2 ? CELL(&call->arguments[2], ints, row) : 0;
        if (!start_row(&matcher, row) || !split_row(&matcher, limit, &parts)) {
            return false;
        }
        call->out->spans[row] = (Span){first, parts.count - first};
    }
    *call->out->children =
        (Column){.type = type_scalar(TYPE_STRING), .count = parts.count, .texts = parts.items};
    return true;
}

const Function REGEX_FUNCTIONS[] = {
    {"split", "ss|i:S", split, .prepare = prepare_pattern},
    {"rlike", "ss:b", test_for_match, .prepare = prepare_pattern},
    {"regexp_extract", "ss|i:s", extract_group, .prepare = prepare_pattern},
    {0},
};
