// Changing bytes nearly always breaks JSON, and so never reaches the code that uses its values.
#include "tests/fuzz/fuzz.h"

#include <cjson/cJSON.h>

typedef struct {
    cJSON *parent, *item;
    unsigned seen;
} choice;

static unsigned below(unsigned *seed, size_t limit)
{
    return (unsigned)rand_r(seed) % limit;
}

// Each value in the tree is as likely as any other.
static void choose(cJSON *parent, choice *chosen, unsigned *seed)
{
    for (cJSON *item = parent->child; item; item = item->next) {
        if (below(seed, ++chosen->seen) == 0)
            *chosen = (choice){parent, item, chosen->seen};
        choose(item, chosen, seed);
    }
}

static cJSON *invent(cJSON *root, const cJSON *old, unsigned *seed)
{
    static const double numbers[] = {0,      -1,     1,      2,         0.5,    33,
                                     1e-320, 1e-300, 1e-12,  0x1p31,    0x1p53, 0x1p64,
                                     1e300,  1e308,  -1e308, 0x7fffffff};
    static const char *const texts[] = {"", "\n", "%s%n", "<&\"'`|\\", "a/b=c", "\xff\xc3", "0x0"};
    if (cJSON_IsBool(old))
        return cJSON_CreateBool(cJSON_IsFalse(old));
    if (below(seed, 8) == 0)
        return cJSON_CreateNull();
    if (cJSON_IsNumber(old) && below(seed, 4) == 0)
        return cJSON_CreateNumber(old->valuedouble * (below(seed, 2) ? 16 : 0.0625));
    if (cJSON_IsNumber(old) && below(seed, 8) != 0)
        return cJSON_CreateNumber(numbers[below(seed, BE_LENGTH(numbers))]);
    if (cJSON_IsString(old) && below(seed, 2) == 0)
        return cJSON_CreateString(texts[below(seed, BE_LENGTH(texts))]);
    choice other = {0};
    choose(root, &other, seed);
    return cJSON_Duplicate(other.item, true);
}

// The repetitions of a row must agree, so a value changes wherever its key has it.
static void replace_all(cJSON *parent, const cJSON *old, const cJSON *with)
{
    for (cJSON *item = parent->child; item; item = item->next)
        replace_all(item, old, with);
    if (cJSON_Compare(cJSON_GetObjectItemCaseSensitive(parent, old->string), old, true))
        cJSON_ReplaceItemInObjectCaseSensitive(parent, old->string, cJSON_Duplicate(with, true));
}

static void change(cJSON *root, unsigned *seed)
{
    choice chosen = {0};
    choose(root, &chosen, seed);
    if (!chosen.item->string && below(seed, 2) == 0) {
        cJSON_AddItemToArray(chosen.parent, cJSON_Duplicate(chosen.item, true));
    } else if (!chosen.item->string || below(seed, 10) == 0) {
        cJSON_Delete(cJSON_DetachItemViaPointer(chosen.parent, chosen.item));
    } else {
        cJSON *old = cJSON_Duplicate(chosen.item, true);
        cJSON *with = invent(root, old, seed);
        replace_all(below(seed, 2) ? root : chosen.parent, old, with);
        cJSON_Delete(with);
        cJSON_Delete(old);
    }
}

size_t mutate_json(char *bytes, size_t length, size_t room, unsigned seed)
{
    cJSON *root = cJSON_ParseWithLength(bytes, length);
    char *text = NULL;
    if (root && root->child) {
        change(root, &seed);
        text = cJSON_PrintUnformatted(root);
    }
    size_t changed = text && strlen(text) < room ? strlen(text) : 0;
    if (changed)
        memcpy(bytes, text, changed + 1);
    cJSON_free(text);
    cJSON_Delete(root);
    return changed;
}
