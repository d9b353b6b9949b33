// Appends to a trace file step by step, so that a crash loses nothing, and shows a long run's progress.
#pragma once

#include "scenarios/runner/run/drive.h"

typedef struct Recorder Recorder;

Recorder *recorder_open(const Drive *request, Arena *arena, GError **error);
void recorder_close(Recorder *recorder);

// Adds what a scheduler has declared to the header, before the first event.
bool recorder_introduce(const Recorder *recorder, const Introduction *introduction, GError **error);

// Sequence.on_step.
bool recorder_on_step(void *context, EventList *events, int32_t first);

void recorder_add(Recorder *recorder, const Event *event);

// Fails if any write has.
bool recorder_check(const Recorder *recorder, GError **error);
