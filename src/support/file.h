// Reading files with a limit, and writing them whole or not at all.
#ifndef SRC_SUPPORT_FILE_H
#define SRC_SUPPORT_FILE_H

#include "src/support/error.h"

#include <stddef.h>
#include <stdio.h>

enum { BE_MAX_PATH = 4096 };

// The file's bytes and a closing NUL, for the caller to free. `length` may be NULL.
char *be_read_file(const char *path, size_t most_bytes, size_t *length, be_error *error);
// The same for a file that is open. `path` is for messages.
char *be_read_and_close(FILE *file, const char *path, size_t most_bytes, size_t *length,
                        be_error *error);

// Creates the folders on the way, and replaces any earlier file in one step. Ctrl-C and SIGTERM
// wait until it is done. A link is followed, and a device or pipe is simply written to.
bool be_write_file(const char *path, const void *bytes, size_t length, be_error *error);

// The same with mode 0600, in a folder that exists. A link is replaced, not followed.
bool be_write_private_file(const char *path, const void *bytes, size_t length, be_error *error);

// be_write_file() for output too large to hold in memory: `write` is handed the stream, and
// returns false, with an error, to abandon the file.
bool be_write_stream(const char *path, bool (*write)(FILE *, void *context, be_error *),
                     void *context, be_error *error);

// For a `write` that takes long: whether Ctrl-C or SIGTERM is waiting for it to give up.
bool be_write_is_interrupted(void);

// For one process of several, which a launcher kills when another fails. From now on a signal
// abandons a write at once, and where the file system allows, a file has no name until it is whole.
void be_expect_to_be_killed(void);

// Whether be_write_file() could succeed, asked before a long run rather than after it.
bool be_check_writable(const char *path, be_error *error);

// Whether both name one regular file that exists.
bool be_is_same_file(const char *path, const char *other_path);

// False when writing `output`, which `flag` gave, would replace an input under whatever name. An
// input may be NULL.
bool be_spares_input(const char *flag, const char *output, const char *input, be_error *error);

bool be_make_folders(const char *path, be_error *error);
// Those that it creates have mode 0700 from the start.
bool be_make_private_folders(const char *path, be_error *error);

// A file with no name. Where the system allows, it is in memory, so a full disk cannot cut it
// short.
FILE *be_open_scratch_file(void);

// Cuts a path down to its folder: "a/b" to "a", "/a" to "/", and "a" to ".".
void be_keep_folder(char path[BE_MAX_PATH]);

#endif
