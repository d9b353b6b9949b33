#include "faults/spark/log/reader.h"

#include <string.h>

Policy default_policy(void) {
    return (Policy){.recovery = RECOVERY_EXECUTOR,
                    .max_task_failures = DEFAULT_TASK_FAILURES,
                    .max_stage_attempts = DEFAULT_STAGE_ATTEMPTS,
                    .fetch_retries = DEFAULT_FETCH_RETRIES,
                    .design = PRESETS[PRESET_SPARK].traits};
}

static bool is_on(const Fields *fields, Field setting) {
    g_autofree char *value = g_strstrip(g_strdup(field_text(fields, setting)));
    return g_ascii_strcasecmp(value, "true") == 0;
}

static int32_t count_or(const char *text, int32_t least, int32_t otherwise) {
    char *end = NULL;
    const int64_t count = g_ascii_strtoll(text, &end, 10);
    return end == text ? otherwise : (int32_t)CLAMP(count, least, INT32_MAX);
}

// Local mode ignores the setting: a task gets one try, or as many as local[THREADS, TRIES] says.
static int32_t task_failure_limit(const Fields *fields) {
    const char *master = field_text(fields, FIELD_SET_MASTER);
    if (strcmp(master, "local") != 0 && !g_str_has_prefix(master, "local[")) {
        return count_or(field_text(fields, FIELD_SET_TASK_FAILURES), 1, DEFAULT_TASK_FAILURES);
    }
    const char *comma = strchr(master, ',');
    return comma ? count_or(comma + 1, 1, 1) : 1;
}

void read_settings(Reader *reader) {
    const Fields *fields = &reader->fields;
    Policy policy = default_policy();
    policy.shuffle_service = is_on(fields, FIELD_SET_SHUFFLE_SERVICE);
    policy.speculation = is_on(fields, FIELD_SET_SPECULATION);
    if (policy.shuffle_service && is_on(fields, FIELD_SET_HOST_RECOVERY)) {
        policy.recovery = RECOVERY_HOST;
    }
    policy.max_task_failures = task_failure_limit(fields);
    policy.max_stage_attempts =
        count_or(field_text(fields, FIELD_SET_STAGE_ATTEMPTS), 1, policy.max_stage_attempts);
    policy.fetch_retries = count_or(field_text(fields, FIELD_SET_FETCH_RETRIES), 0, policy.fetch_retries);
    reader->log->policy = policy;
    reader->log->checksum_retry = is_on(fields, FIELD_SET_CHECKSUM_RETRY);
}
