// Tables that an enum indexes, in which a missing row does not compile. The rows are a macro that calls its
// argument with each constant and its value:
//
//     #define SIDE_ROWS(ROW) ROW(SIDE_LEFT, "left") ROW(SIDE_RIGHT, "right")
//     const char *const SIDE_NAMES[] = {SIDE_ROWS(ENUM_ROW)};
//     ASSERT_EVERY_CASE(SIDE_NAMES, Side, SIDE_ROWS(ENUM_CASE))
#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are initializers, types and labels
#define ENUM_ROW(constant, ...) [constant] = __VA_ARGS__,
#define ENUM_CASE(constant, ...) case constant:

// The build makes an error of a switch that leaves a constant out.
#define ASSERT_EVERY_CASE(table, Enum, cases) \
    __attribute__((unused)) static void table##_has_every_row(Enum value) { \
        switch (value) { cases break; } \
    }
// NOLINTEND(bugprone-macro-parentheses)
