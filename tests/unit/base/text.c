#include "engine/base/text.h"
#include "engine/base/json.h"
#include "engine/base/names.h"

#include <criterion/criterion.h>
#include <math.h>

Test(base, user_text_stays_text_on_terminals_and_in_json) {
    char printed[64] = {0};
    FILE *stream = fmemopen(printed, sizeof printed, "w");
    print_text(stream, "%s\n", "é\x1b[2J\xff");
    fclose(stream);
    cr_assert_str_eq(printed, "é\\x1b[2J\\xff\n");

    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(Json) json = json_new(out);
    json_open_array(json, NULL);
    json_string(json, NULL, "\"\xff");
    json_double(json, NULL, 0.1);
    json_double(json, NULL, 2);
    json_double(json, NULL, NAN);
    json_close_array(json);
    cr_assert_str_eq(out->str, "[\"\\\"\xef\xbf\xbd\",0.1,2.0,\"NaN\"]");

    const char *const known[] = {"pairs", "counts", "doubled"};
    cr_assert_str_eq(nearest_name("cuonts", known, 3), "counts");
}
