// The files of faults/spark/java, built into the binary so that it works wherever it is installed.
#pragma once

#include <stddef.h>

typedef struct {
    const char *name;
    const char *text;
} JavaSource;

extern const JavaSource JAVA_SOURCES[];
extern const size_t JAVA_SOURCE_COUNT;
