// The source adapter: reads the kernels' signatures from CUDA C, and rewrites the text for NVRTC
// or for OpenCL with its line numbers kept. docs/portable-cuda.md says what it accepts.
#ifndef SRC_DEVICE_ADAPTER_SOURCE_H
#define SRC_DEVICE_ADAPTER_SOURCE_H

#include <breakeven/device.h>

enum { BE_MAX_PARAMETERS = 16, BE_MAX_NAME = 128 };

typedef enum { BE_DIALECT_CUDA, BE_DIALECT_OPENCL } be_dialect;

typedef struct {
    char name[BE_MAX_NAME];
    char spelling[BE_MAX_NAME]; // the type as written, for messages: "const float *"
    bool is_pointer;
    bool is_real;   // its type is `real`, so `type` is set by the launch
    bool is_opaque; // a pointer to void or to a struct, which takes any buffer
    be_type type;   // of the number or of what is pointed at; float4 counts as BE_F32
    int lanes;      // 4 for float4, and 0 for a type that is no vector
} be_parameter;

typedef struct {
    char name[BE_MAX_NAME];
    char entry[BE_MAX_NAME]; // its name in the adapted text
    int line;
    int parameter_count;
    be_parameter parameters[BE_MAX_PARAMETERS];
} be_signature;

typedef struct be_source be_source;

// Copies what it needs of `path` and `text`.
be_source *be_source_parse(const char *path, const char *text, be_error *error);
void be_source_free(be_source *source);
const char *be_source_path(const be_source *source);
const char *be_source_text(const be_source *source);
int be_source_kernel_count(const be_source *source);
const be_signature *be_source_kernel(const be_source *source, int index);

// The text to compile, with `real` defined as BE_F32 or BE_F64; the caller frees it. Valid CUDA
// that the dialect cannot express is BE_UNSUPPORTED, with its file, line and a way to rewrite it.
char *be_source_adapt(const be_source *source, be_dialect dialect, be_type real, be_error *error);

#endif
