#include "engine/cluster/protocol.h"

#include <criterion/criterion.h>

static const GraphStage STAGES[] = {{.name = "pairs", .partitions = 2}, {.name = "job0", .partitions = 3}};
static const Graph GRAPH = {.stages = STAGES, .stage_count = 2};

static bool carry(const Request *sent, const Graph *graph, Arena *arena, Request *received) {
    msgpack_sbuffer buffer = {0};
    msgpack_packer packer;
    msgpack_packer_init(&packer, &buffer, msgpack_sbuffer_write);
    request_pack(&packer, sent);
    msgpack_unpacked message;
    msgpack_unpacked_init(&message);
    cr_assert_eq(msgpack_unpack_next(&message, buffer.data, buffer.size, &(size_t){0}),
                 MSGPACK_UNPACK_SUCCESS);
    const bool accepted = request_unpack(&message.data, graph, arena, received, NULL);
    msgpack_unpacked_destroy(&message);
    msgpack_sbuffer_destroy(&buffer);
    return accepted;
}

Test(protocol, a_launch_arrives_whole_or_is_refused) {
    g_autoptr(Arena) arena = arena_new();
    Snapshot *snapshot = arena_alloc(arena, sizeof *snapshot + 2 * sizeof(Copy));
    *snapshot = (Snapshot){.stage = 0, .partitions = 2};
    snapshot->copies[0] = (Copy){4, 1, 2};
    snapshot->copies[1] = (Copy){NONE, NONE, NONE};
    Request sent = {
        .kind = REQUEST_LAUNCH,
        .id = 7,
        .stage_count = 2,
        .launch = {
            .task = {1, 2, 3},
            .inputs = (const Snapshot *[]){snapshot, NULL},
            .arming = {.points = 1U << POINT_AFTER_COMMIT, .records = (int64_t[]){5, 9}, .record_count = 2}}};
    Request got;
    cr_assert(carry(&sent, &GRAPH, arena, &got));
    cr_assert(got.id == 7 && same_task(got.launch.task, sent.launch.task) && !got.launch.inputs[1]);
    cr_assert(got.launch.inputs[0]->missing == 1 && got.launch.inputs[0]->copies[0].incarnation == 2);
    cr_assert(got.launch.arming.points == sent.launch.arming.points && got.launch.arming.records[1] == 9);

    cr_assert_not(carry(&sent, NULL, arena, &got), "a launch before the plan");
    snapshot->partitions = 1;
    cr_assert_not(carry(&sent, &GRAPH, arena, &got), "too few copies");
    snapshot->partitions = 2;
    sent.launch.task.partition = 3;
    cr_assert_not(carry(&sent, &GRAPH, arena, &got), "no such partition");
}
