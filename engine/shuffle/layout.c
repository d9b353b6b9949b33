#include "engine/shuffle/layout.h"

#include "engine/base/random.h"

#include <stdio.h>

const char *output_path(Path *path, const char *folder, OutputName name, const char *extension) {
    char cached[sizeof "-cache-2147483647-2147483647"] = "";
    if (name.dataset != NONE) {
        g_snprintf(cached, sizeof cached, "-cache-%d-%d", name.dataset, name.partition);
    }
    const int length =
        g_snprintf(path->text, sizeof path->text, "%s/%d-%d-%d%s.%s", folder, name.writer.stage,
                   name.writer.partition, name.writer.attempt, cached, extension);
    if (length >= (int)sizeof path->text) {
        path->text[0] = '\0'; // names no file, where the start of a path might
    }
    return path->text;
}

uint64_t output_block_seed(OutputName name, int32_t block) {
    const int32_t parts[] = {name.writer.stage, name.writer.partition, name.writer.attempt,
                             name.dataset,      name.partition,        block};
    uint64_t seed = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        seed = random_mix(seed + (uint32_t)parts[i]);
    }
    return seed;
}
