#include "faults/inject/fault.h"

#include <criterion/criterion.h>
#include <string.h>

static void expect_every_kind_in(const char *path, const char *before, const char *after) {
    g_autofree char *text = NULL;
    cr_assert(g_file_get_contents(path, &text, NULL, NULL), "%s", path);
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
        g_autofree char *mention = g_strconcat(before, FAULT_NAMES[kind], after, NULL);
        cr_expect(strstr(text, mention), "%s lacks %s", path, FAULT_NAMES[kind]);
    }
}

Test(fault_kinds, each_is_in_the_manual) {
    expect_every_kind_in(SOURCE_DIR "/docs/faults.md", "`", "`");
}

Test(fault_kinds, a_plain_kind_can_stand_in_for_its_variants) {
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
        const FaultKindInfo *plain = &FAULT_KINDS[FAULT_KINDS[kind].plain];
        cr_expect(plain->plain == FAULT_KINDS[kind].plain && plain->trigger == FAULT_KINDS[kind].trigger &&
                      (FAULT_KINDS[kind].keys & ~plain->keys) == 0,
                  "%s", FAULT_NAMES[kind]);
    }
}
