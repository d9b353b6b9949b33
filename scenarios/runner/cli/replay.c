#include "scenarios/runner/run/replay.h"

#include "engine/base/text.h"
#include "engine/process/interrupt.h"
#include "scenarios/runner/backends/backends.h"
#include "scenarios/runner/cli/command.h"
#include "scenarios/runner/cli/options.h"
#include "scenarios/runner/report/report.h"
#include "scenarios/runner/run/scratch.h"

static void print_replay(const Replay *replay, const TrialFlags *flags) {
    g_autoptr(GString) text = g_string_new(NULL);
    if (flags->json) {
        g_autoptr(Json) json = json_new(text);
        json_open_object(json, NULL);
        report_json_members(json, replay->verdict);
        replay_to_json(json, "replay", replay);
        json_close_object(json);
        puts(text->str);
    } else {
        report_text(text, replay->verdict, flags->stages);
        replay_describe(text, replay);
        print_text(stdout, "%s", text->str);
    }
    repeat_error(replay->verdict, flags->json);
}

ExitStatus command_replay(int argc, char **argv) {
    g_auto(TrialFlags) flags = {0};
    g_autofree char *inputs = NULL;
    const GOptionEntry entries[] = {{"inputs", 0, 0, G_OPTION_ARG_FILENAME, &inputs,
                                     "Read the input files from here, not from the trace's folder", "DIR"},
                                    TRIAL_FLAG_ENTRIES(flags),
                                    {0}};
    const CommandLine line = {
        "TRACE",
        "Runs a recorded scenario again on real processes, in the recorded order.\n"
        "A recorded defect is applied again unless --defect none; a recorded command is never run.",
        entries, 1, 1};
    g_auto(GStrv) operands = NULL;
    g_autoptr(GError) error = NULL;
    TrialOptions options = {.backend = &BACKEND_LOCAL, .keep = KEEP_NOTHING};
    if (!command_line_parse(&line, argc, argv, &operands, &error) ||
        !trial_flags_apply(&flags, &options, &error)) {
        return report_error(error);
    }
    interrupts_defer();
    scratch_sweep(options.scratch);
    g_auto(Replay) replay = {0};
    const bool recorded_defect = !flags.defect && !flags.scheduler;
    Design design = 0;
    const bool has_design = flags.design && parse_design(flags.design, &design, NULL);
    const bool ran = replay_run(&replay, operands[0], inputs, recorded_defect, has_design ? &design : NULL,
                                &options, backend_named, &error);
    interrupts_resume();
    if (!ran) {
        return report_error(error);
    }
    print_replay(&replay, &flags);
    return (ExitStatus)verdict_status(replay.verdict);
}
