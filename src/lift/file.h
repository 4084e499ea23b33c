// A lifted file on its way to two compilers. It is preprocessed once, so that both see the same
// tokens and no macro can hide anything from the checks.
#ifndef SRC_LIFT_FILE_H
#define SRC_LIFT_FILE_H

#include "src/device/adapter/code.h"
#include "src/lift/lift.h"

enum { BE_LIFT_MOST_BYTES = 4 << 20 };

typedef enum {
    BE_ITEM_TYPE,
    BE_ITEM_PROTOTYPE,
    BE_ITEM_VARIABLE,
    BE_ITEM_FUNCTION,
} be_item_kind;

// A declaration outside any function. Its numbers are positions in the code.
typedef struct {
    be_item_kind kind;
    int first, end, name;
    int body; // a function's opening brace
    bool is_reached;
} be_item;

typedef struct {
    char *path, *text;
    be_code code;
    be_item *items;
    int item_count;
    be_indices names, owners; // each name that is declared, and the item that declares it
    const be_item *sample;
    bool returns_value;
    int outputs;
} be_lift_file;

// preprocess.c and parameters.c. The caller frees the texts.
char *be_lift_preprocess(const char *path, const char *text, const be_lift_options *options,
                         be_error *error);
char *be_lift_set_parameters(const char *path, const char *text, const be_lift_options *options,
                             be_error *error);

// outline.c: finds the items, and those that sample() reaches. `sample` stays NULL if it is absent.
bool be_lift_outline(be_lift_file *file, be_error *error);
const be_item *be_lift_function(be_lift_file *file, const be_token *name);
// Whether an item that is reached declares this name.
bool be_lift_declares(be_lift_file *file, const be_token *name);
bool be_lift_opens_enum(be_code *code, int at);
// Whether the token is a word, and not a struct's member after a dot or an arrow.
bool be_lift_is_name(be_code *code, int at);

// words.c
bool be_lift_is_keyword(const be_token *word);
bool be_lift_is_type(const be_token *word);
bool be_lift_is_constant(const be_token *word);
bool be_lift_takes_double(const be_token *function);
// The prefix that a function of the library has on a device, perhaps ""; NULL for any other word.
const char *be_lift_library_prefix(const be_token *word);
// Why a device has no such function or object, and a way round; NULL if nothing is known of it.
const char *be_lift_missing_reason(const be_token *word);

// check.c: refuses what a GPU cannot do, and a sample() that does not suit `outputs`.
bool be_lift_check(be_lift_file *file, int outputs, be_error *error);

// translate.c. The caller frees the texts.
char *be_lift_host_text(be_lift_file *file, be_error *error);
char *be_lift_device_text(be_lift_file *file, char kernel[BE_MAX_NAME], be_error *error);

#endif
