#include "faults/schedulers/defects/catalog.h"

#include "engine/base/names.h"

#include <string.h>

static const Defect *const FAMILIES[] = {REPAIR_DEFECTS,      STAGE_ATTEMPT_DEFECTS, EXECUTOR_LOSS_DEFECTS,
                                         SPECULATION_DEFECTS, ROLLBACK_DEFECTS,      COMMIT_DEFECTS,
                                         CLUSTER_DEFECTS};

const Defect *defect_at(size_t index) {
    for (size_t family = 0; family < G_N_ELEMENTS(FAMILIES); family++) {
        for (const Defect *defect = FAMILIES[family]; defect->name; defect++) {
            if (index-- == 0) {
                return defect;
            }
        }
    }
    return NULL;
}

const Defect *defect_find(const char *name, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Defect *defect; (defect = defect_at(names->len));) {
        if (strcmp(defect->name, name) == 0) {
            return defect;
        }
        g_ptr_array_add(names, (gpointer)defect->name);
    }
    fail_input(error, "there is no defect \"%s\"; the nearest is \"%s\", and `restage defects` lists them",
               name, nearest_name(name, (const char *const *)names->pdata, names->len));
    return NULL;
}
