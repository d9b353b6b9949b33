// Globs are matched here, a folder at a time, since glob(3) cannot be kept from following a link outwards.
#include "engine/task/source/foreign.h"
#include "scenarios/runner/load/globs.h"
#include "scenarios/runner/load/scenario_limits.h"
#include "scenarios/runner/load/sections.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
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
    if (!real && errno != ENOENT && errno != ENOTDIR && errno != ENAMETOOLONG) {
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

static GStrv expand_braces(const Search *search, const char *glob, Expansion expansion) {
    GStrv globs = glob_expand_braces(glob, expansion);
    if (!globs) {
        reader_fail(search->reader, &search->pattern,
                    "these braces stand for more than the limit of %d paths", MAX_GLOB_ALTERNATIVES);
    }
    return globs;
}

static bool matches_any(char *const *globs, const char *name) {
    while (globs && *globs && !glob_matches(*globs, name)) {
        globs++;
    }
    return globs && *globs;
}

// The matching paths in a folder, sorted. As in Hadoop, names that start with '.' or '_' are passed over.
static GPtrArray *list_folder(const Search *search, const char *path, const char *full, const char *glob) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    DIR *folder = opendir(full);
    if (!folder) {
        fail_to_read(search, full);
        return paths;
    }
    g_auto(GStrv) globs = expand_braces(search, glob, EXPAND_ALL);
    for (const struct dirent *entry = readdir(folder); entry && count_visit(search);
         entry = readdir(folder)) {
        if (!strchr("._", *entry->d_name) && matches_any(globs, entry->d_name)) {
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
    g_autofree char *format = NULL;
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
                    "the input '%s' is %s; textFile reads UTF-8, plain or in Hadoop's codecs", path, format);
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
        if (existing || !strpbrk(*rest, "*?[{\\")) {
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

static void add_glob(Search *search, const char *glob) {
    g_auto(GStrv) parts = g_strsplit(glob, "/", -1);
    const char *root = g_path_is_absolute(glob) ? "/" : "";
    search->skipped =
        search->finder->confined && *glob ? count_bytes_to_skip(search->finder, root, parts) : 0;
    follow(search, root, parts);
}

// Whether it found any. Braces that reach across folders count only if no folders have them in their names.
static bool add_path(Search *search, const char *path) {
    const int32_t before = search->finder->found.count;
    add_glob(search, path);
    g_auto(GStrv) globs =
        search->finder->found.count == before ? expand_braces(search, path, EXPAND_ACROSS_FOLDERS) : NULL;
    if (globs) {
        qsort(globs, g_strv_length(globs), sizeof *globs, compare_strings);
    }
    for (char **glob = globs; glob && *glob && strcmp(*glob, path) != 0 && count_visit(search); glob++) {
        if (**glob) {
            add_glob(search, *glob);
        }
    }
    return search->finder->found.count > before;
}

static void fail_to_find(const Search *search, const char *path) {
    g_autofree char *full = full_path(search, path);
    reader_fail(search->reader, &search->pattern, "no input file found for '%s': %s %s", path, full,
                g_file_test(full, G_FILE_TEST_IS_DIR) ? "holds no files" : "does not exist");
}

// Commas part paths only if no file has them in its name. Then, as in Hadoop, each path must lead to a file.
static void find_files(Search *search) {
    const char *pattern = search->pattern.text;
    g_auto(GStrv) paths = glob_split_paths(pattern);
    for (char **path = paths; *path; path++) {
        if (strlen(*path) >= PATH_MAX) {
            reader_fail(search->reader, &search->pattern, "this path is longer than the limit of %d bytes",
                        PATH_MAX);
            return;
        }
    }
    if (paths[1] && strlen(pattern) < PATH_MAX && add_path(search, glob_without_scheme(pattern))) {
        return;
    }
    for (char **path = paths; *path && !search->reader->error; path++) {
        if (!**path && paths[1]) {
            reader_fail(search->reader, &search->pattern, "a comma in '%s' has no path beside it", pattern);
        } else if (!add_path(search, glob_without_scheme(*path))) {
            fail_to_find(search, glob_without_scheme(*path));
        }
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
