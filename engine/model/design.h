// A scheduler's design: the traits that it declares. Each allows one bounded thing that the oracle would
// otherwise blame, and none obliges the scheduler to do it.
#pragma once

#include "engine/base/error.h"
#include "engine/base/json.h"

#include <stdint.h>

typedef enum {
#define TRAIT(constant, name, allows) TRAIT_##constant,
#include "engine/model/traits.def"
    TRAIT_COUNT
} Trait;

extern const char *const TRAIT_NAMES[TRAIT_COUNT];
extern const char *const TRAIT_SUMMARIES[TRAIT_COUNT];

// A set of traits. 0 is the strictest design.
typedef uint64_t Design;

#define DESIGN_OF(trait) ((Design)1 << (trait))
#define DESIGN_WITH_EVERY_TRAIT (DESIGN_OF(TRAIT_COUNT) - 1)

static inline bool design_has(Design design, Trait trait) {
    return (design & DESIGN_OF(trait)) != 0;
}

typedef enum {
    PRESET_STRICT,
    PRESET_SPARK,

    PRESET_COUNT
} PresetId;

typedef struct {
    const char *name;
    const char *summary;
    Design traits;
} Preset;

extern const Preset PRESETS[PRESET_COUNT];

// Adds a trait, or a preset's traits.
bool design_add(Design *design, const char *name, GError **error);
// Adds each name of "TRAIT,TRAIT".
bool design_parse(Design *design, const char *names, GError **error);

// A list of the traits' names, as a member of an open object.
void design_to_json(Json *json, const char *key, Design design);
// Appends "TRAIT,TRAIT" as --design takes it, with a preset's name for its traits.
void design_describe(GString *out, Design design);
