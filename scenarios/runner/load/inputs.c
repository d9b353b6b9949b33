// Globs are matched here, a folder at a time, since glob(3) cannot be kept from following a link outwards.
#include "engine/task/source/lines.h"
#include "scenarios/runner/load/scenario_limits.h"
#include "scenarios/runner/load/sections.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Reader *reader;
    InputFinder *finder;
    Located pattern;
    size_t skipped; // so many leading bytes of its paths all stand for the finder's folder
} Search;

char *scenario_confined_path(const char *input_path) {
    g_auto(GStrv) parts = g_strsplit(input_path, "/", -1);
    for (size_t i = 0; parts[i]; i++) {
        const char *stand_in = strcmp(parts[i], "..") == 0 ? "_up" : i == 0 && !*parts[i] ? "_root" : NULL;
        if (stand_in) {
            g_free(parts[i]);
            parts[i] = g_strdup(stand_in);
        }
    }
    return g_strjoinv("/", parts);
}

static bool is_inside(const char *path, const char *folder) {
    g_autofree char *real_folder = realpath(folder, NULL);
    g_autofree char *prefix = real_folder ? g_build_filename(real_folder, "/", NULL) : NULL;
    return prefix && (g_str_has_prefix(path, prefix) || strcmp(path, real_folder) == 0);
}

static char *full_path(const Search *search, const char *path) {
    const InputFinder *finder = search->finder;
    if (search->skipped > 0) {
        path += MIN(search->skipped, strlen(path));
        path += strspn(path, "/");
    }
    g_autofree char *inside = finder->confined ? scenario_confined_path(path) : g_strdup(path);
    return g_path_is_absolute(inside) ? g_steal_pointer(&inside)
                                      : g_build_filename(finder->folder, inside, NULL);
}

static void fail_to_read(const Search *search, const char *path) {
    reader_fail(search->reader, &search->pattern, "cannot read %s: %s", path, g_strerror(errno));
}

static bool count_visit(const Search *search) {
    if (++search->finder->visited > MAX_INPUT_FILES) {
        reader_fail(search->reader, &search->pattern, "the inputs reach more than the limit of %d files",
                    MAX_INPUT_FILES);
    }
    return !search->reader->error;
}

// Where a path as the scenario writes it really leads; NULL if nothing is there or it may not be read.
static char *locate(const Search *search, const char *path, struct stat *status) {
    g_autofree char *full = full_path(search, path);
    g_autofree char *real = realpath(full, NULL);
    if (!real && errno != ENOENT && errno != ENOTDIR) {
        fail_to_read(search, full);
    }
    if (real && search->finder->confined && !is_inside(real, search->finder->folder)) {
        reader_fail(search->reader, &search->pattern, "the input '%s' leads outside %s", path,
                    search->finder->folder);
    }
    return real && !search->reader->error && stat(real, status) == 0 ? g_steal_pointer(&full) : NULL;
}

static int compare_strings(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

// The matching paths in a folder, sorted. As in Hadoop, names that start with '.' or '_' are passed over.
static GPtrArray *list_folder(const Search *search, const char *path, const char *full, const char *glob) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    DIR *folder = opendir(full);
    if (!folder) {
        fail_to_read(search, full);
        return paths;
    }
    for (const struct dirent *entry = readdir(folder); entry && count_visit(search);
         entry = readdir(folder)) {
        if (!strchr("._", *entry->d_name) && fnmatch(glob, entry->d_name, 0) == 0) {
            g_ptr_array_add(paths, g_build_filename(path, entry->d_name, NULL));
        }
    }
    closedir(folder);
    g_ptr_array_sort(paths, compare_strings);
    return paths;
}

static void add_file(const Search *search, const char *path) {
    struct stat status;
    g_autofree char *full = locate(search, path, &status);
    const char *format = NULL;
    if (!full) {
        fail_to_read(search, path);
    } else if (!S_ISREG(status.st_mode)) {
        reader_fail(search->reader, &search->pattern, "the input '%s' is %s", path,
                    S_ISDIR(status.st_mode)
                        ? "a folder inside a folder; name its files with a glob such as logs/*/*"
                        : "not a regular file");
    } else if (access(full, R_OK) != 0) {
        fail_to_read(search, full);
    } else if ((format = text_file_foreign_format(full))) {
        reader_fail(search->reader, &search->pattern,
                    "the input '%s' is %s; textFile reads UTF-8, plain or gzipped", path, format);
    } else {
        Arena *arena = search->reader->arena;
        *ARENA_PUSH(arena, search->finder->found) =
            (ScenarioInput){.recorded = {.path = arena_strdup(arena, path), .size = status.st_size},
                            .found = {.path = arena_strdup(arena, full), .size = status.st_size}};
    }
}

// Adds what lies at `path` followed by the parts in `rest`. A part is a glob only if nothing has that name.
static void follow(const Search *search, const char *path, char *const *rest) {
    struct stat status;
    g_autofree char *full = locate(search, path, &status);
    if (!full || !S_ISDIR(status.st_mode)) {
        if (full && !*rest && count_visit(search)) {
            add_file(search, path);
        }
        return;
    }
    if (*rest) {
        g_autofree char *literal = g_build_filename(path, *rest, NULL);
        g_autofree char *existing = locate(search, literal, &status);
        if (existing || !strpbrk(*rest, "*?[")) {
            follow(search, literal, rest + 1);
            return;
        }
    }
    g_autoptr(GPtrArray) matches = list_folder(search, path, full, *rest ? *rest : "*");
    for (guint i = 0; i < matches->len && !search->reader->error; i++) {
        if (*rest) {
            follow(search, matches->pdata[i], rest + 1);
        } else {
            add_file(search, matches->pdata[i]);
        }
    }
}

// A confined folder may hold an input without the folders that led to it: ../data/a.log as data/a.log or
// a.log.
static size_t count_bytes_to_skip(const InputFinder *finder, const char *root, char *const *parts) {
    g_autofree char *whole = scenario_confined_path(*root ? root : parts[0]);
    g_autofree char *passed = g_strdup(root);
    for (size_t i = 0; parts[i]; i++) {
        const char *name = i == 0 ? whole : parts[i];
        g_autofree char *candidate = g_build_filename(finder->folder, name, NULL);
        if (name[strspn(name, ".")] && g_file_test(candidate, G_FILE_TEST_EXISTS)) {
            return i == 0 ? 0 : strlen(passed);
        }
        g_autofree char *shorter = passed;
        passed = g_build_filename(shorter, parts[i], NULL);
    }
    return 0;
}

static void find_files(Search *search) {
    const char *pattern = search->pattern.text;
    if (strlen(pattern) >= PATH_MAX) {
        reader_fail(search->reader, &search->pattern, "this path is longer than the limit of %d bytes",
                    PATH_MAX);
        return;
    }
    const int32_t before = search->finder->found.count;
    g_auto(GStrv) parts = g_strsplit(pattern, "/", -1);
    const char *root = g_path_is_absolute(pattern) ? "/" : "";
    search->skipped =
        search->finder->confined && *pattern ? count_bytes_to_skip(search->finder, root, parts) : 0;
    follow(search, root, parts);
    if (search->finder->found.count == before) {
        g_autofree char *full = full_path(search, pattern);
        reader_fail(search->reader, &search->pattern, "no input file found for '%s': %s %s", pattern, full,
                    g_file_test(full, G_FILE_TEST_IS_DIR) ? "holds no files" : "does not exist");
    }
}

void read_input_files(Reader *reader, InputFinder *finder, const Node *paths, DatasetSpec *dataset) {
    const Nodes items = read_items(reader, paths);
    if (!items.count) {
        reader_fail_kind(reader, paths, "the path of a file, a folder or a glob");
    }
    const int32_t first = finder->found.count;
    for (int32_t i = 0; i < items.count; i++) {
        Search search = {reader, finder, read_text(reader, items.nodes[i]), 0};
        if (!reader->error) {
            find_files(&search);
        }
    }
    dataset->file_count = finder->found.count - first;
    InputFile *files = ARENA_NEW(reader->arena, InputFile, dataset->file_count);
    for (int32_t i = 0; i < dataset->file_count; i++) {
        files[i] = finder->found.items[first + i].found;
    }
    dataset->files = files;
}
