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

static bool is_local(const Fields *fields) {
    const char *master = field_text(fields, FIELD_SET_MASTER);
    return g_str_equal(master, "local") || g_str_has_prefix(master, "local[");
}

// Local mode ignores the setting: a task gets one try, or as many as local[THREADS, TRIES] says.
static int32_t task_failure_limit(const Fields *fields) {
    const char *master = field_text(fields, FIELD_SET_MASTER);
    if (!is_local(fields)) {
        return count_or(field_text(fields, FIELD_SET_TASK_FAILURES), 1, DEFAULT_TASK_FAILURES);
    }
    const char *comma = strchr(master, ',');
    return comma ? count_or(comma + 1, 1, 1) : 1;
}

static bool is_on_or(const Fields *fields, Field setting, bool by_default) {
    return fields->present[setting] ? is_on(fields, setting) : by_default;
}

static bool has_remote_shuffle(const Fields *fields) {
    static const char *const MANAGERS[] = {"celeborn", "RssShuffle", "uniffle", "S3Shuffle", "RemoteShuffle"};
    const char *storage = field_text(fields, FIELD_SET_SHUFFLE_STORAGE);
    bool remote = *storage && !strstr(storage, "LocalDisk");
    for (size_t i = 0; i < G_N_ELEMENTS(MANAGERS); i++) {
        remote |= strcasestr(field_text(fields, FIELD_SET_SHUFFLE_MANAGER), MANAGERS[i]) != NULL;
    }
    return remote;
}

ChecksumRetry job_checksum_retry(const Reader *reader) {
    const Fields *fields = &reader->fields;
    if (is_on_or(fields, FIELD_SET_CHECKSUM_RETRY, reader->log->settings.checksum_retry)) {
        return CHECKSUM_RETRY_ON;
    }
    const bool is_told = fields->present[FIELD_SET_CHECKSUM_RETRY] || fields->present[FIELD_QUERY_ID];
    return is_told || !spark_log_is_from(reader->log, "4.1") ? CHECKSUM_RETRY_OFF : CHECKSUM_RETRY_UNKNOWN;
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
    const bool block_migration = is_on(fields, FIELD_SET_BLOCK_MIGRATION);
    reader->log->settings = (SparkSettings){
        .local = is_local(fields),
        .kubernetes = g_str_has_prefix(field_text(fields, FIELD_SET_MASTER), "k8s:"),
        .decommission = is_on(fields, FIELD_SET_DECOMMISSION),
        .block_migration = block_migration,
        .shuffle_migration = block_migration && is_on_or(fields, FIELD_SET_SHUFFLE_MIGRATION,
                                                         spark_log_is_from(reader->log, "3.4")),
        .remote_shuffle = has_remote_shuffle(fields),
        .drops_hosts = is_on(fields, FIELD_SET_HOST_RECOVERY),
        .exclusion = is_on(fields, FIELD_SET_EXCLUSION),
        .exclusion_on_fetch_failure = is_on(fields, FIELD_SET_FETCH_EXCLUSION),
        .checksum_retry = is_on(fields, FIELD_SET_CHECKSUM_RETRY)};
}
