// What the parts of the source adapter share: a file's tokens as one dialect's compiler sees them.
#ifndef SRC_DEVICE_ADAPTER_CODE_H
#define SRC_DEVICE_ADAPTER_CODE_H

#include "src/device/adapter/scanner.h"
#include "src/device/adapter/source.h"
#include "src/support/text.h"

#define BE_MARKERS "BE_GLOBAL BE_SHARED BE_CONSTANT __global __local __constant"
#define BE_QUALIFIERS "const volatile restrict __restrict __restrict__ register"
#define BE_ATTRIBUTES "__align__ alignas __attribute__ __launch_bounds__"
#define BE_RENAMED "be_user_"

typedef struct {
    int *at;
    int count, capacity;
} be_indices;

typedef struct be_line_path {
    struct be_line_path *next;
    char text[];
} be_line_path;

typedef struct {
    be_dialect dialect;
    be_token *tokens; // all of them, with the embedded headers in place
    int token_count, token_capacity;
    be_indices live;     // the code: tokens outside directives that no #if hides
    be_indices macros;   // the tokens that #define names
    be_indices typedefs; // the positions of the names that typedef declares
    be_line_path *paths; // those that #line gives
    be_token nothing;    // stands at every position outside the code
} be_code;

// read.c. The code points into `path` and `text`. Free it after a failure too.
bool be_code_read(be_code *code, const char *path, const char *text, be_dialect dialect,
                  be_error *error);
void be_code_free(be_code *code);
bool be_indices_add(be_indices *indices, int index, be_error *error);

// code.c. An `at` is a position in `live`, and any value is safe.
bool be_code_outline(be_code *code, be_error *error);
be_token *be_at(be_code *code, int at);
bool be_is(be_code *code, int at, const char *spellings);
bool be_is_word(be_code *code, int at);
// The next position, past the whole group if a bracket opens here.
int be_skip(be_code *code, int at);
// The first of `spellings` in [at, end) outside brackets, else `end`.
int be_find(be_code *code, int at, int end, const char *spellings);
// Where the function that has this name opens its body, or 0 for a prototype.
int be_body(be_code *code, int name);
bool be_declares_type(be_code *code, const be_token *name);
// Fails with BE_UNSUPPORTED and "file:line: what; rewrite".
BE_PRINTF(3) bool be_refuse(be_error *error, const be_token *where, const char *format, ...);

// source.c. A token is printed with its gap and its edits.
void be_print_line_directive(be_text *text, const char *path, int line);
void be_print_token(be_text *text, const be_token *token);

// signature.c. The positions of a kernel's first token and of its name, from `__global__`.
int be_kernel_start(be_code *code, int global);
int be_kernel_name(be_code *code, int global);
bool be_read_signature(be_code *code, int global, be_signature *signature, be_error *error);

// words.c: the edits for OpenCL that need no more context than a token's neighbours.
void be_rewrite_words(be_code *code);
// Whether a function of this name would collide with one that either dialect has built in.
bool be_is_built_in(const be_token *name);

// opencl.c and pointers.c.
bool be_rewrite_for_opencl(be_code *code, be_error *error);
bool be_check_pointers(be_code *code, be_error *error);

#endif
