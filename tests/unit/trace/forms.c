#include "engine/base/random.h"
#include "faults/oracle/oracle.h"
#include "scenarios/runner/report/page/run_data.h"
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>
#include <valgrind/valgrind.h>

// JSON in this file has ' for ".
#define FULL_HEADER \
    "{'restage_trace':1,'engine':'local','version':'9','name':'n\\u00e9','ground_truth':true,'source':'log'" \
    "," \
    "'policy':{'recovery':'host','shuffle_service':true,'speculation':true,'max_task_failures':2," \
    "'max_stage_attempts':3,'fetch_retries':0,'design':['no-checks']}," \
    "'cluster':{'executors':2,'cores':4,'hosts':2,'executor_hosts':[1,0],'placement':'any'," \
    "'pins':[{'stage':'m','partition':1,'executors':[1,0]}]}," \
    "'datasets':[{'name':'a','partitions':2,'dependencies':[],'cached':true,'checkpoint_stage':'k'," \
    "'indeterminate':true,'declared_indeterminate':true}," \
    "{'name':'b','partitions':2,'dependencies':[{'kind':'shuffle','parent':'a','stage':'m'}," \
    "{'kind':'range','parent':'a','offset':1}],'cached':true,'checkpoint_stage':null," \
    "'indeterminate':true,'declared_indeterminate':false}]," \
    "'stages':[{'name':'m','kind':'map','dataset':'a','partitions':2,'commits':false}," \
    "{'name':'r','kind':'result','dataset':'b','partitions':2,'commits':true}," \
    "{'name':'k','kind':'checkpoint','dataset':'a','partitions':2,'commits':false}]," \
    "'jobs':[{'stage':'r','concurrent':true,'take':5,'samples':[],'checkpoints':['k']}]," \
    "'defect':'d','scheduler':'s','scenario':'a: 1\\n','overrides':['seed=1']," \
    "'inputs':[{'path':'p','size':3,'digest':'ffffffffffffffff'}]}\n"
#define OPENING "{'restage_trace':1,'cluster':{'executors':2},"
#define HEADER \
    OPENING "'stages':[{'name':'maps','partitions':2},{'name':'r','partitions':1,'parents':['maps']}]}\n"
#define LAUNCH "{'event':'launch','stage':'maps','partition':1,'executor':0"

static Trace *read_bytes(const char *bytes, size_t length, GError **error) {
    FILE *file = fmemopen((void *)bytes, length, "r");
    Trace *trace = trace_read_stream(file, "t", error);
    fclose(file);
    return trace;
}

static Trace *read_json(const char *text, GError **error) {
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    return read_bytes(json, strlen(json), error);
}

static int append(void *out, const char *bytes, size_t length) {
    g_string_append_len(out, bytes, (gssize)length);
    return 0;
}

static GString *write_trace(const Trace *trace, bool binary) {
    GString *out = g_string_new(NULL);
    g_autoptr(Json) json = json_new(out);
    msgpack_packer packer;
    msgpack_packer_init(&packer, out, append);
    binary ? trace_pack_header(&packer, &trace->header)
           : (trace_header_to_json(json, &trace->header), json_end_line(json));
    for (int32_t i = 0; i < trace->events.count; i++) {
        const Event *event = &trace->events.items[i];
        binary ? event_pack(&packer, event)
               : (event_to_json(json, &trace->header.setup, event), json_end_line(json));
    }
    return out;
}

static TaskId draw_task(Random *random) {
    return (TaskId){random_below(random, 2), random_below(random, 2), random_below(random, 2)};
}

// Every field is set, whether the type uses it or not.
static void add_random_event(Trace *trace, EventType type, Random *random) {
    const uint64_t bits = random_next(random);
    const TaskId list[] = {{(int32_t)(bits >> 8 & 1), 0, 1}, {0, 1, 0}}; // as good as blocks or partitions
    const TaskMetrics metrics = {1, 2, 3, 4, 5, INT64_MAX};
    Event event = {.type = type,
                   .reason = random_below(random, REASON_COUNT),
                   .point = random_below(random, POINT_COUNT),
                   .task = draw_task(random),
                   .copy = draw_task(random),
                   .executor = random_below(random, 2),
                   .incarnation = random_below(random, 2),
                   .count = random_below(random, 3),
                   .speculative = bits & 1,
                   .replaced = bits & 2,
                   .files_lost = bits & 4,
                   .granted = bits & 8,
                   .forced = bits & 16,
                   .number = (int64_t)bits,
                   .digest = ~bits,
                   .copies = list,
                   .metrics = bits & 32 ? &metrics : NULL,
                   .text = bits & 64 ? "\"é\n" : NULL,
                   .time_us = (int64_t)(bits >> 1)};
    event.copy.attempt -= random_below(random, 2);
    *ARENA_PUSH(trace->arena, trace->events) = event_clone(trace->arena, &event);
}

static Trace *every_kind_of_event(int32_t rounds) {
    Trace *trace = read_json(FULL_HEADER, NULL);
    cr_assert(trace);
    Random random = {1};
    for (int32_t i = 0; i < rounds * EVENT_TYPE_COUNT; i++) {
        add_random_event(trace, i % EVENT_TYPE_COUNT, &random);
    }
    return trace;
}

Test(trace, both_forms_keep_every_field) {
    g_autoptr(Trace) trace = every_kind_of_event(RUNNING_ON_VALGRIND ? 10 : 400);
    for (int binary = 0; binary <= 1; binary++) {
        g_autoptr(GString) written = write_trace(trace, binary);
        g_autoptr(GError) error = NULL;
        g_autoptr(Trace) read = read_bytes(written->str, written->len, &error);
        cr_assert(read, "%s", error->message);
        cr_assert(read->events.count == trace->events.count && !read->cut_short);
        for (int32_t i = 0; i < trace->events.count; i++) {
            const Event *event = &read->events.items[i];
            if (!event_equal(event, &trace->events.items[i]) ||
                event->time_us != trace->events.items[i].time_us) {
                cr_assert_fail("event #%d differs", i);
            }
        }
        g_autoptr(GString) json = write_trace(read, false);
        g_autoptr(GString) expected = g_string_new(FULL_HEADER);
        g_string_replace(expected, "\\u00e9", "é", 0);
        cr_assert(g_str_has_prefix(json->str, g_strdelimit(expected->str, "'", '"')), "%.1500s", json->str);
    }
    Event launch = {.type = EVENT_LAUNCH};
    cr_assert(event_equal(&launch, &(Event){.type = EVENT_LAUNCH, .number = 1, .time_us = 1}));
    cr_assert_not(event_equal(&launch, &(Event){.type = EVENT_LAUNCH, .incarnation = 1}));
}

Test(trace, a_cut_off_file_reads_as_far_as_it_goes) {
    g_autoptr(Trace) trace = every_kind_of_event(1);
    for (int binary = 0; binary <= 1; binary++) {
        g_autoptr(GString) written = write_trace(trace, binary);
        int32_t events = -1;
        for (size_t length = 1; length <= written->len; length += RUNNING_ON_VALGRIND ? 97 : 1) {
            g_autoptr(Trace) read = read_bytes(written->str, length, NULL);
            const int32_t count = read ? read->events.count : -1;
            const bool is_whole = count > events || written->str[length - 1] == '\n';
            cr_assert(count >= events && (!read || read->cut_short || is_whole), "at %zu bytes", length);
            events = count;
        }
        cr_assert(RUNNING_ON_VALGRIND || events == EVENT_TYPE_COUNT);
    }
}

Test(trace, mistakes_are_named_with_their_place) {
    const char *const cases[][2] = {
        {"\xef\xbb\xbf\r\n" HEADER "\r\n" LAUNCH ",'_note':[1.5]}\r\n\n", NULL},
        {" ", "t:2: the file ends before its header does"},
        {"name: a scenario", "t:1: this is not a trace"},
        {"\xff\xfe{", "UTF-16"},
        {"{'Event':'SparkListenerLogStart'}", "'restage audit'"},
        {"{'restage_trace':2,'stages':7}", "format 2 and this restage reads up to 1"},
        {LAUNCH "}", "starts with a header"},
        {"{'restage_trace':1,'stages':[]}", "'cluster' is missing"},
        {OPENING "'stages':[],'polcy':{}}", "unknown or repeated key 'polcy'"},
        {OPENING "'stages':{'a':1}}", "expected an array for 'stages'"},
        {OPENING "'stages':[['name']]}", "expected an object for 'stages'"},
        {OPENING "'stages':[{'name':'a','partitions':1},{'name':'a','partitions':1}]}",
         "two of the stages are named 'a'"},
        {OPENING "'stages':[{'name':'a','partitions':1,'parents':['a']}]}", "listed before it"},
        {OPENING "'stages':[{'name':'a','partitions':20000001}]}", "more than 20000000 partitions"},
        {OPENING "'stages':[],'_':[[[[[[[[[[[[[[[[[[[[[[", "nested more than 16 deep"},
        {HEADER "\n" LAUNCH ",}\n", "t:3: not one whole JSON value"},
        {HEADER LAUNCH ",'attemp':1}\n", "t:2: launch: unknown or repeated key 'attemp'"},
        {HEADER LAUNCH ",'attempt':'1'}\n", "expected a whole number for 'attempt', not a string"},
        {HEADER LAUNCH ",'attempt':-1}\n", "an attempt cannot be -1"},
        {HEADER LAUNCH ",'attempt':4294967296}\n", "'attempt' cannot be 4294967296"},
        {HEADER "{'event':'lanch'}\n", "unknown event 'lanch'; did you mean 'launch'?"},
        {HEADER "{'event':'stage_done','stage':'mpas'}\n", "unknown stage 'mpas'; did you mean 'maps'?"},
        {HEADER "{'event':'register','stage':'maps','partition':2}\n", "maps has no partition 2"},
        {HEADER "{'event':'executor_lost','executor':2}\n", "there is no executor 2"},
        {HEADER "{'event':'executor_lost'}\n", "'executor' is missing"},
        {"\xa7restage\xc1", "t: header: the file is damaged here"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Trace) trace = read_json(cases[i][0], &error);
        if (cases[i][1]) {
            cr_assert(!trace && error_code(error) == ERROR_INPUT, "%s", cases[i][0]);
            assert_contains(error->message, cases[i][1]);
        } else {
            cr_assert(trace && trace->events.count == 1 && !trace->cut_short, "%s",
                      error ? error->message : "");
        }
    }
}

// The assertions are memcheck's, and that every verdict is backed by a message.
Test(trace, valid_events_in_any_order_can_be_judged_and_shown) {
    for (uint64_t seed = 0; seed < (RUNNING_ON_VALGRIND ? 20 : 1000); seed++) {
        g_autoptr(Trace) trace = read_json(FULL_HEADER, NULL);
        trace->header.setup.policy.recovery = (Recovery)(seed % 3);
        Random random = {seed};
        trace->header.source = (TraceSource)random_below(&random, SOURCE_COUNT);
        trace->header.setup.policy.design =
            seed % 4 == 0 ? 0 : random_next(&random) & DESIGN_WITH_EVERY_TRAIT;
        trace->header.setup.policy.exclude_after = random_below(&random, 3);
        for (int32_t i = 0; i < 200; i++) {
            const EventType common[] = {EVENT_LAUNCH, EVENT_TASK_SUCCEEDED, EVENT_REGISTER,
                                        random_below(&random, EVENT_TYPE_COUNT)};
            add_random_event(trace, common[MIN(i % 7, 3)], &random);
        }
        const Judgement *judgement = oracle_judge(&trace->header, &trace->events, trace->arena);
        bool has_message[ORACLE_RULE_COUNT] = {0};
        for (int32_t i = 0; i < judgement->violations.count; i++) {
            has_message[judgement->violations.items[i].rule] = true;
        }
        for (int rule = 0; rule < ORACLE_RULE_COUNT; rule++) {
            cr_assert_eq(has_message[rule], judgement->status[rule] == RULE_BROKEN);
        }
        g_autoptr(GString) out = g_string_new(NULL);
        g_autoptr(Json) json = json_new(out);
        run_data_to_json(json, NULL, trace, judgement);
    }
}
