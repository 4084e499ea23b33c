#include "src/simulator/containers.h"
#include "src/support/mix.h"

#include <stdlib.h>
#include <string.h>

bool be_sim_make_room(void *address_of_items, size_t count, size_t *capacity, size_t item_bytes)
{
    char *items = NULL;
    memcpy(&items, address_of_items, sizeof items);
    if (count == *capacity) {
        size_t larger = count ? 2 * count : 8;
        items = realloc(items, larger * item_bytes);
        if (!items)
            return false;
        memcpy(address_of_items, &items, sizeof items);
        *capacity = larger;
    }
    memset(items + count * item_bytes, 0, item_bytes);
    return true;
}

// The entry that holds the key, or the empty one where it belongs.
static sim_entry *find(const sim_table *table, uint64_t key)
{
    size_t at = be_mix_bits(key) & (table->capacity - 1);
    while (table->entries[at].is_used && table->entries[at].key != key)
        at = (at + 1) & (table->capacity - 1);
    return &table->entries[at];
}

uint64_t be_sim_get(const sim_table *table, uint64_t key)
{
    return table->count ? find(table, key)->value : 0;
}

static bool grow(sim_table *table)
{
    sim_table larger = {.count = table->count,
                        .capacity = table->capacity ? 2 * table->capacity : 64};
    larger.entries = calloc(larger.capacity, sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->entries[i].is_used)
            *find(&larger, table->entries[i].key) = table->entries[i];
    free(table->entries);
    *table = larger;
    return true;
}

bool be_sim_put(sim_table *table, uint64_t key, uint64_t value)
{
    if (2 * table->count >= table->capacity && !grow(table))
        return false;
    sim_entry *entry = find(table, key);
    table->count += !entry->is_used;
    *entry = (sim_entry){key, value, true};
    return true;
}

void be_sim_clear_table(sim_table *table)
{
    free(table->entries);
    *table = (sim_table){0};
}
