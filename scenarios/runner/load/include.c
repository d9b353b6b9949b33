#include "scenarios/runner/load/compose.h"
#include "scenarios/runner/load/scenario_limits.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    Reader *reader;
    int32_t files;
    NodeSize total;
} Inclusion;

// The files that are being read, innermost first.
typedef struct Includer {
    const char *path;
    struct stat status;
    const struct Includer *outer;
} Includer;

void charge_size(Reader *reader, const Located *place, NodeSize *total, NodeSize more, const char *cause) {
    total->nodes += more.nodes;
    total->bytes += more.bytes;
    if (total->nodes > MAX_DOCUMENT_NODES || total->bytes > MAX_DOCUMENT_BYTES ||
        more.depth > MAX_DOCUMENT_DEPTH) {
        reader_fail(reader, place,
                    "%s, the scenario is past the limit of %d values, %d MiB or %d levels of nesting", cause,
                    MAX_DOCUMENT_NODES, MAX_DOCUMENT_BYTES >> 20, MAX_DOCUMENT_DEPTH);
    }
}

static Node *read_file(Inclusion *inclusion, const Includer *file);

static Node *read_included(Inclusion *inclusion, const Includer *outer, const Located *name) {
    Reader *reader = inclusion->reader;
    g_autofree char *folder = g_path_get_dirname(outer->path);
    const bool as_written = g_path_is_absolute(name->text) || strcmp(folder, ".") == 0;
    g_autofree char *path = as_written ? g_strdup(name->text) : g_build_filename(folder, name->text, NULL);
    Includer file = {.path = path, .outer = outer};
    if (stat(path, &file.status) != 0) {
        reader_fail(reader, name, "cannot include %s: %s", path, g_strerror(errno));
    } else if (!S_ISREG(file.status.st_mode)) {
        reader_fail(reader, name, "cannot include %s: it is not a regular file", path);
    } else if (++inclusion->files > MAX_INCLUDES) {
        reader_fail(reader, name, "more files are included than the limit of %d", MAX_INCLUDES);
    }
    for (const Includer *open = outer; open; open = open->outer) {
        if (open->status.st_dev == file.status.st_dev && open->status.st_ino == file.status.st_ino) {
            reader_fail(reader, name, "include cycle: %s includes %s, which is already being read",
                        outer->path, path);
        }
    }
    Node *root = reader->error ? NULL : read_file(inclusion, &file);
    if (root) {
        g_autofree char *relative_folder = g_path_get_dirname(name->text);
        g_autofree char *home = g_path_get_dirname(path);
        document_rebase_inputs(reader->arena, root, home, relative_folder);
    }
    return root;
}

// Entries of `winner` take the place of those of `base`, which keeps the usual order of sections.
static void merge_over(Reader *reader, Node *base, const Node *winner) {
    enum {
        MOST_SECTIONS = 64 // far more than there are, and few enough to search one by one
    };
    const Nodes entries = read_entries(reader, winner);
    for (int32_t i = 0; i < entries.count && i < MOST_SECTIONS; i++) {
        const Located key = entries.nodes[i]->key;
        node_set(reader->arena, base, key.text, entries.nodes[i])->key = key;
    }
}

static Node *read_file(Inclusion *inclusion, const Includer *file) {
    Reader *reader = inclusion->reader;
    Node *root = document_read(file->path, reader->arena, &reader->error);
    if (root) {
        charge_size(reader, &root->place, &inclusion->total, node_size(root), "with its includes");
    }
    const Node *include = node_get(root, "include");
    if (!include || reader->error) {
        return reader->error ? NULL : root;
    }
    node_remove(root, "include");
    Node *merged = node_new_map(reader->arena);
    merged->place = root->place;
    const Nodes names = read_items(reader, include);
    for (int32_t i = 0; i < names.count; i++) {
        const Located name = read_text(reader, names.nodes[i]);
        merge_over(reader, merged, reader->error ? NULL : read_included(inclusion, file, &name));
    }
    merge_over(reader, merged, root);
    return reader->error ? NULL : merged;
}

Node *read_with_includes(Reader *reader, const char *path) {
    Inclusion inclusion = {.reader = reader};
    Includer file = {.path = path};
    stat(path, &file.status); // if it fails, so does reading, with the cause
    return read_file(&inclusion, &file);
}
