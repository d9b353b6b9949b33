// Translates groups, quantifiers and anchors, by recursive descent.
//
// Java looks behind for text of any bounded length, and PCRE2 before 10.43 only for a fixed one. So inside a
// lookbehind each part becomes a list of forms that have one length each; outside, the list has one form. All
// the forms of a part hold all of its groups, which keeps their numbers.
#include "engine/data/expr/regex/java_regex.h"

#include "engine/data/expr/regex/java_syntax.h"

#include <string.h>

enum {
    MOST_FORMS = 256,
    MOST_TRANSLATED_BYTES = 1024 * 1024,
    UNBOUNDED = INT32_MAX,
};

#define LINE_END "[\\n\\r\\x85\\x{2028}\\x{2029}]"
#define NOT_INSIDE_CRLF "(?!(?<=\\r)\\n)"

static const char TOO_MANY_FORMS[] = "a lookbehind may match text of at most 256 lengths or shapes";

typedef struct {
    RegexReader reader;
    Subject subject;
    bool behind;
    GPtrArray *groups;   // the name of each so far, or ""
    int32_t line_breaks; // each \R so far
    int32_t choices;     // likewise: alternatives, \X, and repetitions of no fixed count
    bool has_atomic;     // a group that never gives back
} Translator;

typedef GPtrArray Forms; // of GString
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Forms, g_ptr_array_unref)

static void free_form(void *form) {
    g_string_free(form, true);
}

static GString *add_form(Forms *forms, const char *text) {
    g_ptr_array_add(forms, g_string_new(text));
    return forms->pdata[forms->len - 1];
}

static Forms *forms_new(const char *first) {
    Forms *forms = g_ptr_array_new_with_free_func(free_form);
    if (first) {
        add_form(forms, first);
    }
    return forms;
}

static GString *form_at(const Forms *forms, guint index) {
    return forms->pdata[index];
}

static size_t forms_size(const Forms *forms) {
    size_t size = 0;
    for (guint i = 0; i < forms->len; i++) {
        size += form_at(forms, i)->len;
    }
    return size;
}

static bool fits(Translator *translator, size_t forms, size_t bytes) {
    if (forms > MOST_FORMS || bytes > MOST_TRANSLATED_BYTES) {
        regex_fail(&translator->reader, forms > MOST_FORMS ? TOO_MANY_FORMS : "it is too large");
    }
    return !translator->reader.mistake;
}

static Forms *wrap(Forms *forms, const char *before, const char *after) {
    for (guint i = 0; i < forms->len; i++) {
        g_string_append(g_string_prepend(form_at(forms, i), before), after);
    }
    return forms;
}

// Every head followed by every tail.
static void append_forms(Translator *translator, Forms *heads, const Forms *tails) {
    const guint count = heads->len;
    if (!fits(translator, (size_t)count * tails->len,
              forms_size(heads) * tails->len + forms_size(tails) * count)) {
        return;
    }
    for (guint head = 0; head < count; head++) {
        for (guint tail = 1; tail < tails->len; tail++) {
            g_string_append(add_form(heads, form_at(heads, head)->str), form_at(tails, tail)->str);
        }
        g_string_append(form_at(heads, head), form_at(tails, 0)->str);
    }
}

static void add_idle_groups(Forms *forms, guint count, bool in_front) {
    g_autoptr(GString) idle = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        g_string_append(idle, "(){0}");
    }
    wrap(forms, in_front ? idle->str : "", in_front ? "" : idle->str);
}

static Forms *take_sequence(Translator *translator);

static Forms *take_alternatives(Translator *translator) {
    const guint groups_before = translator->groups->len;
    Forms *forms = take_sequence(translator);
    while (regex_accept(&translator->reader, "|")) {
        translator->choices++;
        const guint groups_between = translator->groups->len;
        g_autoptr(Forms) more = take_sequence(translator);
        if (!translator->behind) {
            append_forms(translator, forms, wrap(more, "|", ""));
        } else if (fits(translator, forms->len + more->len, forms_size(forms) + forms_size(more))) {
            add_idle_groups(forms, translator->groups->len - groups_between, false);
            add_idle_groups(more, groups_between - groups_before, true);
            g_ptr_array_extend_and_steal(forms, g_steal_pointer(&more));
        }
    }
    return forms;
}

// Up to and past the closing parenthesis.
static Forms *take_body(Translator *translator, bool behind) {
    const bool outer = translator->behind;
    translator->behind = behind;
    regex_descend(&translator->reader);
    Forms *forms = take_alternatives(translator);
    if (!regex_accept(&translator->reader, ")")) {
        regex_fail(&translator->reader, "a group is not closed");
    }
    translator->reader.depth--;
    translator->behind = outer;
    return forms;
}

static Forms *take_lookbehind(Translator *translator, const char *opening) {
    g_autoptr(Forms) body = take_body(translator, true);
    Forms *forms = forms_new(opening);
    for (guint i = 0; i < body->len; i++) {
        g_string_append_printf(form_at(forms, 0), "%s(?<=%s)", i ? "|" : "(?|", form_at(body, i)->str);
    }
    return wrap(forms, "", "))");
}

static char *take_group_name(RegexReader *reader) {
    const char *start = reader->at;
    while (g_ascii_isalnum(*reader->at)) {
        reader->at++;
    }
    char *name = g_strndup(start, (size_t)(reader->at - start));
    if (!g_ascii_isalpha(*name) || !regex_accept(reader, ">")) {
        regex_fail(reader, "a group's name is a letter, then letters and digits, between < and >");
    }
    return name;
}

static void take_flags(RegexReader *reader) {
    static const char LETTERS[] = "idmsuxU";
    static const unsigned FLAGS[] = {FLAG_IGNORE_CASE,
                                     FLAG_UNIX_LINES,
                                     FLAG_MULTILINE,
                                     FLAG_DOT_ALL,
                                     FLAG_UNICODE_CASE,
                                     FLAG_COMMENTS,
                                     FLAG_UNICODE_CLASSES | FLAG_UNICODE_CASE};
    for (bool on = true; *reader->at && (strchr(LETTERS, *reader->at) || (on && *reader->at == '-'));
         reader->at++) {
        if (*reader->at == '-') {
            on = false;
        } else {
            const unsigned flag = FLAGS[strchr(LETTERS, *reader->at) - LETTERS];
            reader->flags = on ? reader->flags | flag : reader->flags & ~flag;
        }
    }
}

static Forms *take_capture(Translator *translator, char *name) {
    if (*name && g_ptr_array_find_with_equal_func(translator->groups, name, g_str_equal, NULL)) {
        regex_fail(&translator->reader, "two groups have one name");
    }
    g_ptr_array_add(translator->groups, name);
    return wrap(take_body(translator, translator->behind), "(", ")");
}

// NULL for flags alone, which last to the end of the group around them.
static Forms *take_group(Translator *translator) {
    RegexReader *reader = &translator->reader;
    if (regex_peek(reader) != '?') {
        return take_capture(translator, g_strdup(""));
    }
    if (regex_accept(reader, "?=") || regex_accept(reader, "?!")) {
        const char *opening = reader->at[-1] == '=' ? "(?=" : "(?!";
        return wrap(take_body(translator, false), opening, ")");
    }
    if (regex_accept(reader, "?<=") || regex_accept(reader, "?<!")) {
        return take_lookbehind(translator, reader->at[-1] == '=' ? "(?>" : "(?!");
    }
    if (regex_accept(reader, "?<")) {
        return take_capture(translator, take_group_name(reader));
    }
    if (regex_accept(reader, "?>")) {
        translator->has_atomic = true;
        return wrap(take_body(translator, false), "(?>", ")");
    }
    reader->at++;
    take_flags(reader);
    if (regex_accept(reader, ":")) {
        return wrap(take_body(translator, translator->behind), "(?:", ")");
    }
    if (!regex_accept(reader, ")")) {
        regex_fail(reader, "Java has no such kind of group, or this flag is not supported");
    }
    return NULL;
}

// A number takes as many digits as still name a group that has begun.
static Forms *take_reference(Translator *translator) {
    RegexReader *reader = &translator->reader;
    guint number = 0;
    if (regex_accept(reader, "\\k<")) {
        g_autofree char *name = take_group_name(reader);
        if (!g_ptr_array_find_with_equal_func(translator->groups, name, g_str_equal, &number)) {
            regex_fail(reader, "\\k names no group before it");
        }
        number++;
    } else {
        reader->at++;
        do {
            number = number * 10 + (guint)(*reader->at++ - '0');
        } while (g_ascii_isdigit(*reader->at) &&
                 number * 10 + (guint)(*reader->at - '0') <= translator->groups->len);
    }
    if (translator->behind) {
        regex_fail(reader, "a lookbehind cannot refer to a group");
    }
    Forms *forms = forms_new("");
    g_string_printf(form_at(forms, 0), "(?%s:\\g{%u})", reader->flags & FLAG_IGNORE_CASE ? "i" : "", number);
    return forms;
}

// Up to Java 18, letters of any script make a word for \b, though not for \w.
static Forms *word_boundary(unsigned flags, Subject subject, bool wanted) {
    if (subject == SUBJECT_PLAIN) {
        return forms_new(wanted ? "(?:\\b)" : "(?:\\B)");
    }
    g_autofree char *word = flags & FLAG_UNICODE_CLASSES ? java_property_members("IsWord", 0)
                                                         : g_strdup("\\w\\p{L}\\p{Nd}\\p{Mn}");
    Forms *forms = forms_new("");
    g_string_printf(form_at(forms, 0), "(?(?<=[%s])(?%c[%s])|(?%c[%s]))", word, wanted ? '!' : '=', word,
                    wanted ? '=' : '!', word);
    return forms;
}

static const char *end_of_line(unsigned flags) {
    if (flags & FLAG_UNIX_LINES) {
        return flags & FLAG_MULTILINE ? "(?=\\n|\\z)" : "(?=\\n?\\z)";
    }
    return flags & FLAG_MULTILINE ? "(?:(?=" LINE_END "|\\z)" NOT_INSIDE_CRLF ")"
                                  : "(?:(?=(?:\\r\\n|" LINE_END ")?\\z)" NOT_INSIDE_CRLF ")";
}

static const char *start_of_line(unsigned flags) {
    if (!(flags & FLAG_MULTILINE)) {
        return "(?:\\A)";
    }
    return flags & FLAG_UNIX_LINES ? "(?:(?<![^\\n])(?!\\z))"
                                   : "(?:(?:\\A|(?<=" LINE_END "))" NOT_INSIDE_CRLF "(?!\\z))";
}

static const char *any_character(unsigned flags, Subject subject) {
    if (flags & FLAG_DOT_ALL) {
        return "\\p{Any}";
    }
    return (flags & FLAG_UNIX_LINES) || subject == SUBJECT_PLAIN ? "." : "[^\\n\\r\\x85\\x{2028}\\x{2029}]";
}

// NULL for flags alone.
static Forms *take_atom(Translator *translator) {
    RegexReader *reader = &translator->reader;
    const unsigned flags = reader->flags;
    const char *const symbols[][2] = {{".", any_character(flags, translator->subject)},
                                      {"^", start_of_line(flags)},
                                      {"$", end_of_line(flags)},
                                      {"\\Z", end_of_line(flags & FLAG_UNIX_LINES)},
                                      {"\\A", "(?:\\A)"},
                                      {"\\z", "(?:\\z)"},
                                      {"\\R", "(?:\\r\\n|\\v)"},
                                      {"\\X", "\\X"}};
    translator->line_breaks += g_str_has_prefix(reader->at, "\\R");
    translator->choices += g_str_has_prefix(reader->at, "\\X");
    if (g_str_has_prefix(reader->at, "\\b{g}")) {
        regex_fail(reader, "\\b{g} is not supported");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++) {
        if (regex_accept(reader, symbols[i][0])) {
            return forms_new(symbols[i][1]);
        }
    }
    if (regex_accept(reader, "(")) {
        Forms *group = take_group(translator);
        reader->flags = group ? flags : reader->flags;
        return group;
    }
    if (regex_accept(reader, "\\b") || regex_accept(reader, "\\B")) {
        return word_boundary(flags, translator->subject, reader->at[-1] == 'b');
    }
    if (g_str_has_prefix(reader->at, "\\k<") ||
        (*reader->at == '\\' && reader->at[1] >= '1' && reader->at[1] <= '9')) {
        return take_reference(translator);
    }
    if (strchr("?*+{", *reader->at)) {
        regex_fail(reader, "a ?, *, + or { has nothing to repeat; put a backslash before one that is text");
    }
    Forms *forms = forms_new("");
    translate_character_set(reader, form_at(forms, 0));
    return forms;
}

typedef struct {
    int64_t least, most;
    const char *manner; // "" for greedy, "?" or "+"
} Quantifier;

static int64_t take_count(RegexReader *reader, int64_t if_none) {
    int64_t count = g_ascii_isdigit(*reader->at) ? 0 : if_none;
    for (; g_ascii_isdigit(*reader->at); reader->at++) {
        count = MIN(count * 10 + (*reader->at - '0'), UNBOUNDED - 1);
    }
    return count;
}

static bool take_quantifier(RegexReader *reader, Quantifier *quantifier) {
    const char symbol = regex_peek(reader);
    if (!symbol || !strchr("?*+{", symbol)) {
        return false;
    }
    reader->at++;
    *quantifier = (Quantifier){symbol == '+', symbol == '?' ? 1 : UNBOUNDED, ""};
    if (symbol == '{') {
        quantifier->least = take_count(reader, -1);
        quantifier->most = regex_accept(reader, ",") ? take_count(reader, UNBOUNDED) : quantifier->least;
        if (quantifier->least < 0 || quantifier->most < quantifier->least || !regex_accept(reader, "}")) {
            regex_fail(reader, "a { must start {n}, {n,} or {n,m}; put a backslash before one that is text");
        }
    }
    regex_peek(reader);
    if (regex_accept(reader, "?") || regex_accept(reader, "+")) {
        quantifier->manner = reader->at[-1] == '?' ? "?" : "+";
    }
    return !reader->mistake;
}

static void repeat_behind(Translator *translator, Forms *forms, Quantifier quantifier) {
    g_autofree char *first = g_strdup(form_at(forms, 0)->str);
    const size_t count = (size_t)(quantifier.most - quantifier.least) + forms->len;
    if ((forms->len > 1 && quantifier.most != 1) || (count > 1 && *quantifier.manner == '+')) {
        regex_fail(&translator->reader, "this repetition in a lookbehind is not supported");
    }
    if (!fits(translator, count, count * strlen(first))) {
        return;
    }
    if (quantifier.most != 1) {
        g_string_append_printf(form_at(forms, 0), "{%d}", (int)quantifier.most);
    }
    for (int64_t times = quantifier.least; times < quantifier.most; times++) {
        g_string_append_printf(add_form(forms, first), "{%d}", (int)times);
    }
}

static void repeat(Translator *translator, Forms *forms, Quantifier quantifier) {
    translator->choices += quantifier.least != quantifier.most;
    translator->has_atomic |= *quantifier.manner == '+' && *form_at(forms, 0)->str == '(';
    if (translator->behind) {
        repeat_behind(translator, forms, quantifier);
    } else if (quantifier.most == 0) {
        // Without a group of its own, PCRE2 10.42 may take a later alternative's anchor for the pattern's.
        wrap(forms, "(?:", "){0}");
    } else if (quantifier.most == UNBOUNDED) {
        g_string_append_printf(form_at(forms, 0), "{%d,}%s", (int)quantifier.least, quantifier.manner);
    } else {
        g_string_append_printf(form_at(forms, 0), "{%d,%d}%s", (int)quantifier.least, (int)quantifier.most,
                               quantifier.manner);
    }
}

// Java does not go back into a repetition of what it thinks can match in one way only, though \R may take
// the CR of a CRLF alone. It treats an optional group as an alternative.
static bool repeats_whole_line_breaks(const Translator *before, const Translator *after,
                                      Quantifier quantifier) {
    const bool is_optional_group = *before->reader.at == '(' && quantifier.least == 0 && quantifier.most == 1;
    return after->line_breaks > before->line_breaks && after->choices == before->choices &&
           !is_optional_group && !after->behind;
}

static Forms *take_sequence(Translator *translator) {
    RegexReader *reader = &translator->reader;
    Forms *forms = forms_new("");
    while (regex_peek(reader) && *reader->at != '|' && *reader->at != ')') {
        const Translator before = *translator;
        g_autoptr(Forms) atom = take_atom(translator);
        Quantifier quantifier;
        if (atom && take_quantifier(reader, &quantifier)) {
            if (repeats_whole_line_breaks(&before, translator, quantifier)) {
                wrap(atom, "(?>", ")");
            }
            repeat(translator, atom, quantifier);
        }
        if (atom) {
            append_forms(translator, forms, atom);
        }
    }
    return forms;
}

// Java too writes out what is between \Q and \E before it reads anything. NULs are written out with it.
static char *spell_out_quotes(Text pattern) {
    GString *out = g_string_new(NULL);
    bool quoted = false;
    bool escaped = false;
    for (size_t at = 0; at < pattern.length; at++) {
        const char byte = pattern.bytes[at];
        if (byte == '\\' && !escaped && at + 1 < pattern.length &&
            pattern.bytes[at + 1] == (quoted ? 'E' : 'Q')) {
            quoted = !quoted;
            at++;
        } else if (!byte || (quoted && (unsigned char)byte < 0x80)) {
            g_string_append_printf(out, "%sx%02X", escaped ? "" : "\\", (unsigned)byte);
            escaped = false;
        } else {
            g_string_append_c(out, byte);
            escaped = !escaped && byte == '\\';
        }
    }
    return g_string_free(out, false);
}

char *java_regex_translate(Text pattern, Subject subject, const char **mistake) {
    g_autofree char *text = spell_out_quotes(pattern);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(g_free);
    Translator translator = {.reader = {.at = text}, .subject = subject, .groups = groups};
    if (fits(&translator, 1, pattern.length) && !g_utf8_validate(text, -1, NULL)) {
        regex_fail(&translator.reader, "it is not UTF-8");
    }
    g_autoptr(Forms) forms = take_alternatives(&translator);
    if (*translator.reader.at) {
        regex_fail(&translator.reader, "a ) closes no group");
    }
    *mistake = translator.reader.mistake;
    // PCRE2 10.42 may make a repetition possessive for the sake of an atomic group that can be empty.
    const char *option = translator.has_atomic ? "(*NO_AUTO_POSSESS)" : "";
    return *mistake ? NULL : g_strconcat(option, form_at(forms, 0)->str, NULL);
}
