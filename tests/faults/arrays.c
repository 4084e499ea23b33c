// Uses each kind of array function once, and prints an answer that depends on them all.
#include <breakeven/array.h>

static be_array *compute(be_place *place)
{
    be_array *x = be_array_uniform(place, BE_F32, be_2d(5, 3), 1);
    be_array *w = be_array_from(place, BE_F32, be_2d(3, 1), (float[]){2, -1, 4});
    be_array *y = be_array_matmul(place, be_array_copy(place, x), BE_AS_IS, w, BE_AS_IS);
    be_array *noise = be_array_normal(place, BE_F32, be_2d(5, 1), 2);
    be_array_assign(place, y, "y + noise", BE_WITH({"y", .array = y}, {"noise", .array = noise}));
    be_array *squares = be_array_map_reduce(place, BE_SUM, 1, "y * y", BE_WITH({"y", .array = y}));
    return be_array_scan(place, be_array_sort(place, squares));
}

int main(int argc, char **argv)
{
    be_error error = {0};
    be_place *place = be_place_open(argc > 1 ? argv[1] : "host", &error);
    if (place) {
        be_array_print(place, stdout, compute(place));
        if (be_place_error(place))
            error = *be_place_error(place);
        be_place_close(place);
    }
    if (error.status != BE_OK)
        fprintf(stderr, "arrays: %s\n", error.message);
    return error.status != BE_OK;
}
