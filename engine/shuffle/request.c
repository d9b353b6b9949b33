#include "engine/shuffle/request.h"

void block_request_append(GString *out, const BlockRequest *request) {
    const OutputName *name = &request->name;
    const int64_t fields[REQUEST_FIELDS] = {
        request->executor,    request->incarnation, name->writer.stage, name->writer.partition,
        name->writer.attempt, name->dataset,        name->partition,    request->block,
        request->position,    request->spoil,       request->verb,
    };
    record_append(out, (const uint64_t *)fields, REQUEST_FIELDS);
}

bool block_request_parse(const char *bytes, BlockRequest *request) {
    uint64_t fields[REQUEST_FIELDS];
    if (!record_parse(bytes, fields, REQUEST_FIELDS)) {
        return false;
    }
    *request = (BlockRequest){
        .executor = (int32_t)fields[0],
        .incarnation = (int32_t)fields[1],
        .name = {{(int32_t)fields[2], (int32_t)fields[3], (int32_t)fields[4]},
                 (int32_t)fields[5],
                 (int32_t)fields[6]},
        .block = (int32_t)fields[7],
        .position = (int64_t)fields[8],
        .spoil = (Spoil)fields[9],
        .verb = (Verb)fields[10],
    };
    return request->block >= 0 && request->block < INT32_MAX && request->position >= 0 &&
           fields[10] < VERB_COUNT;
}
