// Asserts recovery from a Criterion test, through librestage. CMakeLists.txt builds it, and so does:
//   cc recovery_test.c -DEXAMPLE='"../example.yaml"' $(pkg-config --cflags --libs restage criterion)
#include <criterion/criterion.h>
#include <restage.h>

Test(recovery, only_the_deleted_output_is_recomputed_and_memcheck_is_clean) {
    RestageVerdict *verdict = restage_run(EXAMPLE, &(RestageOptions){.memcheck = true});
    cr_assert_eq(verdict->status, RESTAGE_PASSED, "%s", verdict->text);
    cr_assert_eq(verdict->recomputed_count, 1);
    cr_assert_str_eq(verdict->recomputed[0].stage, "pairs");
    cr_assert_eq(verdict->recomputed[0].partition, 3);
    restage_free(verdict);
}

Test(recovery, a_scheduler_that_redoes_the_whole_stage_is_caught) {
    RestageVerdict *verdict = restage_run(EXAMPLE, &(RestageOptions){.defect = "resubmit-whole-stage"});
    cr_assert_eq(verdict->status, RESTAGE_FAILED, "%s", verdict->text);
    cr_assert_str_eq(verdict->findings[0].name, "only-missing");

    RestageVerdict *again = restage_check(verdict->trace);
    cr_assert_eq(again->status, RESTAGE_FAILED, "%s", again->text);
    restage_free(again);
    restage_free(verdict);
}
