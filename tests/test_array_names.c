// What BE_WITH can tell from the spelling of its list.
#include "tests/support/places.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define BIND(array_)                                                                               \
    {                                                                                              \
#array_, .array = (array_)                                                                 \
    }

static void an_array_that_failed_is_not_the_scalar_0(void **state)
{
    be_place *place = shared_place(state);
    const be_array *x = be_array_from(place, BE_F32, be_1d(2), (float[]){1, 2}), *y = NULL;
    const be_binding *const refused[] = {
        BE_WITH({"x", .array = x}, {"y", .array = y}),
        BE_WITH({.array = y, .name = "y"}, {"x", .array = x}),
        BE_WITH({"\",{", .scalar = ','},
                {"x", .array = be_array_from(place, BE_F32, be_1d(2), (float[]){1, 2})}, BIND(y)),
    };
    for (size_t i = 0; i < BE_LENGTH(refused); i++) {
        assert_null(be_array_map(place, "x + y", refused[i]));
        assert_place_refused(place, BE_BAD_INPUT, "'y' is NULL");
    }
    const be_binding *const zeros[] = {
        BE_WITH({"x", .array = x}, {"y", .scalar = 0}, {"unused", .array = y}),
        BE_WITH({"x", x, 0}, {"y", NULL, .0}),
        BE_WITH({"y", .scalar = 0, .array = y}, BIND(x)),
        (const be_binding[]){{"x", x, 0}, {"y", NULL, 0}, {0}},
    };
    for (size_t i = 0; i < BE_LENGTH(zeros); i++)
        assert_true(be_array_get(place, be_array_map(place, "x + y", zeros[i]), 1) == 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_array_that_failed_is_not_the_scalar_0)};
    return run_tests_in_each_place(tests);
}
