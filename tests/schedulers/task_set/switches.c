#include "task_set.h"

const SwitchInfo SWITCHES[SWITCH_COUNT] = {
#define DESIGN(constant, name, traits) [constant] = {name, traits, NULL},
#define MISTAKE(constant, name, rule) [constant] = {name, NULL, rule},
#include "switches.def"
};

static bool *option_named(TaskSetOptions *options, const char *name) {
    for (Switch s = 0; s < SWITCH_COUNT; s++) {
        if (g_str_equal(name, SWITCHES[s].name)) {
            return &options->on[s];
        }
    }
    return g_str_equal(name, "--undeclared") ? &options->undeclared : NULL;
}

bool task_set_options_read(TaskSetOptions *options, char *const *words, GError **error) {
    *options = (TaskSetOptions){0};
    for (; *words; words++) {
        bool *option = option_named(options, *words);
        if (!option) {
            return fail_input(error, "no switch is called '%s'; --list names them", *words);
        }
        *option = true;
    }
    return true;
}

GStrv task_set_traits(const TaskSetOptions *options) {
    g_autoptr(GStrvBuilder) traits = g_strv_builder_new();
    for (Switch s = 0; !options->undeclared && s < SWITCH_COUNT; s++) {
        if (options->on[s] && SWITCHES[s].traits) {
            g_auto(GStrv) names = g_strsplit(SWITCHES[s].traits, ",", 0);
            g_strv_builder_addv(traits, (const char **)names);
        }
    }
    return g_strv_builder_end(traits);
}
