#include "scenarios/runner/run/input_digests.h"

#include <errno.h>
#include <xxhash.h>

static bool digest_file(const char *path, uint64_t *digest, GError **error) {
    FILE *file = fopen(path, "re");
    if (!file) {
        return fail_input(error, "cannot read %s: %s", path, g_strerror(errno));
    }
    XXH3_state_t *state = XXH3_createState();
    XXH3_64bits_reset(state);
    char buffer[64 * 1024];
    for (size_t size; (size = fread(buffer, 1, sizeof buffer, file)) > 0;) {
        XXH3_64bits_update(state, buffer, size);
    }
    *digest = XXH3_64bits_digest(state);
    XXH3_freeState(state);
    const bool read = !ferror(file) || fail_errno(error, "cannot read %s", path);
    fclose(file);
    return read;
}

bool inputs_record(const Scenario *scenario, TraceHeader *header, Arena *arena, GError **error) {
    TraceInput *inputs = ARENA_NEW(arena, TraceInput, scenario->input_count);
    for (int32_t i = 0; i < scenario->input_count; i++) {
        inputs[i] = scenario->inputs[i].recorded;
        if (!digest_file(scenario->inputs[i].found.path, &inputs[i].digest, error)) {
            return false;
        }
    }
    header->inputs = inputs;
    header->input_count = scenario->input_count;
    return true;
}

bool inputs_verify(const Scenario *scenario, const TraceHeader *header, GError **error) {
    g_autoptr(GHashTable) unseen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int32_t i = 0; i < header->input_count; i++) {
        g_hash_table_insert(unseen, scenario_confined_path(header->inputs[i].path),
                            (void *)&header->inputs[i]);
    }
    for (int32_t i = 0; i < scenario->input_count; i++) {
        const ScenarioInput *input = &scenario->inputs[i];
        g_autofree char *name = scenario_confined_path(input->recorded.path);
        const TraceInput *recorded = g_hash_table_lookup(unseen, name);
        uint64_t digest = 0;
        if (!recorded) {
            return fail_input(error, "%s would be read, but the recorded run did not read it",
                              input->found.path);
        }
        if (recorded->size == input->found.size && !digest_file(input->found.path, &digest, error)) {
            return false;
        }
        if (recorded->size != input->found.size || digest != recorded->digest) {
            return fail_input(error, "%s has changed since the run was recorded: its size or digest differs",
                              input->found.path);
        }
        g_hash_table_remove(unseen, name);
    }
    g_autoptr(GList) missing = g_hash_table_get_keys(unseen);
    return !missing || fail_input(error, "the recorded input %s is not in %s", (const char *)missing->data,
                                  scenario->folder);
}
