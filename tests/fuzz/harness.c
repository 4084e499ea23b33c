#include "src/support/text.h"
#include "tests/fuzz/fuzz.h"

#include <ftw.h>

static char folder[BE_MAX_PATH];

// The copy is of the exact size, so that a sanitizer sees a read one past its end.
void run_target(const fuzz_target *target, const void *bytes, size_t length)
{
    char *text = malloc(length + 1);
    require(text);
    memcpy(text, bytes, length);
    text[length] = '\0';
    target->run(text, length);
    free(text);
}

void report_broken(const char *fact, const char *file, int line)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, fact);
    abort();
}

void require_verdict(bool succeeded, const be_error *error)
{
    require(succeeded == (error->status == BE_OK));
    require(error->status != BE_FAILED);
    require(succeeded || error->message[0]);
    require(!strpbrk(error->message, "\r\n"));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

scratch_name scratch_path(const char *name)
{
    if (!folder[0]) {
        const char *temporary = getenv("TMPDIR");
        be_format(folder, sizeof folder, "%s/breakeven-XXXXXX", temporary ? temporary : "/tmp");
        require(mkdtemp(folder));
        atexit(remove_folder);
    }
    scratch_name path;
    be_format(path.text, sizeof path.text, "%s/%s", folder, name);
    return path;
}

// be_write_file() would wait for the disk each time.
scratch_name scratch_file(const char *name, const void *bytes, size_t length)
{
    scratch_name path = scratch_path(name);
    FILE *file = fopen(path.text, "wb");
    require(file);
    require(fwrite(bytes, 1, length, file) == length);
    require(fclose(file) == 0);
    return path;
}
