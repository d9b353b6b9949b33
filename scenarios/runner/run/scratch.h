// A run's private folder. Its owner holds a lock on it, so whoever can take the lock knows that it is stale.
#pragma once

#include "engine/base/error.h"

typedef struct {
    char *root;
    char *files; // absolute; everything goes in here
    int lock;
} Scratch;

// `parent` is made if it is missing. NULL is the temporary folder, which must exist.
bool scratch_create(Scratch *scratch, const char *parent, GError **error);
bool scratch_remove(Scratch *scratch, GError **error);

// Removes the folders of this user's runs that were killed before they could.
void scratch_sweep(const char *parent);
