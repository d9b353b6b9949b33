// Usage: fuzz_seeds FOLDER SCENARIO...
// Writes sound inputs under FOLDER/TARGET/, made by restage's own writers from simulated runs.
#include "engine/cluster/protocol.h"
#include "engine/shuffle/codec.h"
#include "engine/shuffle/request.h"
#include "tests/fuzz/samples.h"
#include "tests/fuzz/targets.h"

#include <stdlib.h>

static void save(const char *folder, const char *target, const GString *seed) {
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA1, seed->str, (gssize)seed->len);
    g_autofree char *own = g_build_filename(folder, target, NULL);
    g_mkdir_with_parents(own, 0700);
    g_free(input_save((FuzzInput){seed->str, seed->len, own}, name));
}

static int append_bytes(void *seed, const char *bytes, size_t length) {
    g_string_append_len(seed, bytes, (gssize)length);
    return 0;
}

static void save_traces(const char *folder, const Trace *trace) {
    g_autoptr(GString) packed = g_string_new(NULL);
    g_autoptr(GString) lines = g_string_new(NULL);
    g_autoptr(Json) json = json_new(lines);
    msgpack_packer packer = {packed, append_bytes};
    trace_pack_header(&packer, &trace->header);
    trace_header_to_json(json, &trace->header);
    json_end_line(json);
    for (int32_t i = 0; i < trace->events.count; i++) {
        event_pack(&packer, &trace->events.items[i]);
        event_to_json(json, &trace->header.setup, &trace->events.items[i]);
        json_end_line(json);
    }
    save(folder, "trace", packed);
    save(folder, "trace", lines);
}

static void save_replies(const char *folder, const Scenario *scenario, const EventList *events) {
    g_autoptr(GString) seed = g_string_new(scenario->text);
    g_string_append(seed, REPLIES_FOLLOW);
    g_autoptr(Json) json = json_new(seed);
    for (int32_t told = 0; told < events->count; told++) {
        if (!event_is_told(events->items[told].type)) {
            continue;
        }
        json_open_object(json, NULL);
        json_int(json, "step", 0);
        json_open_array(json, "commands");
        for (int32_t i = told + 1; i < events->count && !event_is_told(events->items[i].type); i++) {
            if (event_is_command(events->items[i].type)) {
                event_to_json(json, &scenario->setup, &events->items[i]);
            }
        }
        json_close_array(json);
        json_close_object(json);
        json_end_line(json);
    }
    save(folder, "replies", seed);
}

static void pack_requests(msgpack_packer *packer, const Graph *graph, Arena *arena) {
    const Snapshot **inputs = ARENA_NEW(arena, const Snapshot *, graph->stage_count);
    const int32_t partitions = graph->stages[0].partitions;
    Snapshot *snapshot = arena_alloc(arena, sizeof *snapshot + sizeof(Copy) * (size_t)partitions);
    snapshot->partitions = partitions;
    inputs[0] = snapshot;
    const Launch launch = {
        .inputs = inputs,
        .blocks = &(CachedCopy){.incarnation = 0},
        .block_count = 1,
        .arming = {
            .records = &(int64_t){1}, .record_count = 1, .fetches = &(StagePartition){0}, .fetch_count = 1}};
    request_pack(packer,
                 &(Request){.kind = REQUEST_LAUNCH, .launch = launch, .stage_count = graph->stage_count});
    request_pack(packer, &(Request){.kind = REQUEST_RESUME});
    request_pack(
        packer,
        &(Request){.kind = REQUEST_CHECK, .outputs = &(StoredOutput){.executor = 0}, .output_count = 1});
}

static void pack_answers(msgpack_packer *packer, const EventList *events) {
    bool seen[EVENT_TYPE_COUNT] = {0};
    for (int32_t i = 0; i < events->count; i++) {
        if (!seen[events->items[i].type]) {
            answer_pack(packer, &(Answer){.kind = ANSWER_EVENT, .event = events->items[i]});
        }
        seen[events->items[i].type] = true;
    }
    answer_pack(packer, &(Answer){.kind = ANSWER_DONE, .intact = &(uint8_t){1}, .intact_count = 1});
}

static void save_messages(const char *folder, const Scenario *scenario, const Trace *trace, RpcKind kind) {
    g_autoptr(GString) seed = g_string_append_c(g_string_new(NULL), (char)kind);
    msgpack_packer packer = {seed, append_bytes};
    request_pack(
        &packer,
        &(Request){.kind = REQUEST_CONFIGURE, .settings = {.hosts = 1}, .spec = *plan_spec(scenario->plan)});
    if (kind == RPC_REQUESTS) {
        pack_requests(&packer, &scenario->setup.graph, trace->arena);
    } else {
        pack_answers(&packer, &trace->events);
    }
    save(folder, "rpc", seed);
}

static void save_run(const char *folder, const Scenario *scenario) {
    g_autoptr(GString) text = g_string_new(scenario->text);
    save(folder, "scenario", text);
    g_autoptr(Trace) trace = trace_new(&(TraceHeader){0});
    if (setup_is_small(&scenario->setup) &&
        simulate(scenario, scheduler_new(&scenario->setup, trace->arena), trace, NULL)) {
        save_traces(folder, trace);
        save_replies(folder, scenario, &trace->events);
        save_messages(folder, scenario, trace, RPC_REQUESTS);
        save_messages(folder, scenario, trace, RPC_ANSWERS);
    }
}

static void save_fetches(const char *folder, Spoil spoil) {
    g_autoptr(GString) seed = g_string_append_c(g_string_new(NULL), RPC_FETCHES);
    for (int32_t block = FUZZED_BLOCKS - 1; block >= 0; block--) {
        block_request_append(seed, &(BlockRequest){.name = output_of_task(FUZZED_WRITER),
                                                   .block = block,
                                                   .spoil = block ? SPOIL_NOTHING : spoil});
    }
    save(folder, "rpc", seed);
}

static void append_file(GString *seed, const char *disk, const char *extension) {
    Path path;
    g_autofree char *bytes = NULL;
    size_t size = 0;
    output_path(&path, disk, output_of_task(FUZZED_WRITER), extension);
    g_assert(g_file_get_contents(path.text, &bytes, &size, NULL));
    g_string_append_len(seed, bytes, (gssize)size);
}

static void save_shuffle(const char *folder, ShuffleKind kind, int32_t column) {
    g_autoptr(GString) seed = g_string_new_len((const char[]){(char)kind, (char)column}, 2);
    if (kind == SHUFFLE_PAYLOAD) {
        g_autoptr(Arena) arena = arena_new();
        batch_encode(seed, arena, &(Batch){sample_column(arena, 0), sample_column(arena, column)});
    } else {
        g_autofree char *disk = sample_output(folder, column);
        append_file(seed, disk, "index");
        g_string_append(seed, PIECE_FOLLOWS);
        append_file(seed, disk, "data");
    }
    save(folder, "shuffle", seed);
}

int main(int argc, char **argv) {
    for (int i = 2; i < argc; i++) {
        g_autoptr(GPtrArray) scenarios = scenarios_load(argv[i], NULL, NULL);
        if (scenarios) { // a file that is only ever included may not load alone
            save_run(argv[1], scenarios->pdata[0]);
        }
    }
    for (Spoil spoil = 0; argc > 1 && spoil <= SPOIL_TRUNCATE; spoil++) {
        save_fetches(argv[1], spoil);
    }
    for (int32_t i = 0; argc > 1 && i < SAMPLE_COLUMNS * SHUFFLE_KIND_COUNT; i++) {
        save_shuffle(argv[1], i % SHUFFLE_KIND_COUNT, i / SHUFFLE_KIND_COUNT);
    }
    return argc > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
