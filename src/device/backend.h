// What a back end provides: a table of functions over an opaque context.
//
// The layer above checks sizes, types and geometry first, and never passes zero bytes or an
// empty grid. A function that fails fills `error` and returns false or NULL.
#ifndef SRC_DEVICE_BACKEND_H
#define SRC_DEVICE_BACKEND_H

#include "src/device/adapter/source.h"
#include "src/device/device.h"

// One kernel argument, already in the parameter's own representation.
typedef struct {
    bool is_buffer;
    void *memory; // from allocate() or view(); NULL for an empty buffer
    size_t size;  // of a number
    _Alignas(8) unsigned char bytes[8];

    // For reports on a buffer: the parameter's name, and the size of what it points at, or 0.
    const char *name;
    size_t element_bytes;
} be_raw_argument;

typedef struct {
    void *memory; // from allocate()
    size_t offset;
} be_address;

typedef struct {
    const char *name;
    be_dialect dialect;

    int (*count)(be_error *why);
    bool (*describe)(int index, be_device_info *info, be_error *error);
    void *(*open)(int index, be_error *error);
    void (*close)(void *context);
    size_t (*free_bytes)(void *context);

    void *(*allocate)(void *context, size_t bytes, be_error *error);
    void (*release)(void *context, void *memory);
    void *(*view)(void *context, be_address start, size_t bytes, be_error *error);
    void (*release_view)(void *context, void *view);
    void *(*allocate_pinned)(void *context, size_t bytes, be_error *error);
    void (*release_pinned)(void *context, void *pinned);

    // Copies, fills and launches are queued in the current stream.
    bool (*use_stream)(void *context, int stream, be_error *error);
    bool (*follow_stream)(void *context, int other, be_error *error);
    void *(*native_stream)(void *context);
    bool (*upload)(void *context, be_address to, const void *from, size_t bytes, be_error *error);
    bool (*download)(void *context, void *to, be_address from, size_t bytes, be_error *error);
    bool (*copy)(void *context, be_address to, be_address from, size_t bytes, be_error *error);
    bool (*fill)(void *context, be_address to, unsigned char value, size_t bytes, be_error *error);
    bool (*wait)(void *context, be_error *error); // for every stream
    bool (*start_timer)(void *context, be_error *error);
    bool (*stop_timer)(void *context, double *seconds, be_error *error);

    // `text` comes from be_source_adapt().
    void *(*compile)(void *context, const char *path, const char *text, be_error *error);
    void (*release_module)(void *context, void *module);
    void *(*find_kernel)(void *context, void *module, const char *name, be_error *error);
    void (*release_kernel)(void *context, void *kernel);
    bool (*describe_kernel)(void *context, void *kernel, be_kernel_info *info, be_error *error);
    double (*occupancy)(void *context, void *kernel, size_t block); // NaN if unknown
    bool (*launch)(void *context, void *kernel, const be_geometry *geometry, int count,
                   const be_raw_argument *arguments, be_error *error);
} be_backend;

// A back end that was left out of the build has a count() alone, which says so.
extern const be_backend be_cuda_backend, be_opencl_backend;

// Whether the machine has an NVIDIA GPU, usable or not.
bool be_nvidia_gpu_present(void);

be_device *be_device_open_backend(const be_backend *backend, int index, be_error *error);
// The same for a context that is already open. It is closed if this fails.
be_device *be_device_from_context(const be_backend *backend, void *context,
                                  const be_device_info *info, be_error *error);

// `card` is as in --device sim:CARD, or NULL for the usual one.
be_device *be_open_simulator(const char *card, be_error *error);

#endif
