// Lists the files in a zip or a tar. A compressed tar can be read only from its start, so it is first
// unpacked into a nameless temporary file. One that is cut off gives the files that come before the cut; one
// that cannot be unpacked, for lack of room or for its size, is an error.
#include "faults/spark/log/parts.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <tar.h>
#include <unistd.h>
#include <unzip.h>

enum {
    MAX_TAR_GIB = 64,
    TAR_BLOCK = 512,
    GNU_LONG_NAME = 'L',
    PAX_HEADER = 'x',
};

typedef struct {
    char name[100], unused[24], size[12], unused_too[20], type, link[100], magic[6], more_unused[82],
        prefix[155], padding[12];
} TarHeader;
G_STATIC_ASSERT(sizeof(TarHeader) == TAR_BLOCK);

bool is_zip(const Peek *peek) {
    return g_str_has_prefix(peek->bytes, "PK\3\4") || g_str_has_prefix(peek->bytes, "PK\5\6");
}

bool is_tar(const char *start, size_t length) {
    const size_t magic = offsetof(TarHeader, magic);
    return length >= magic + strlen(TMAGIC) && memcmp(start + magic, TMAGIC, strlen(TMAGIC)) == 0 &&
           memchr(start, '\0', magic);
}

static void clear_archive(void *box) {
    const LogArchive *archive = box;
    archive->zip_path ? g_free(archive->zip_path) : (void)close(archive->tar);
}

void log_archive_release(LogArchive *archive) {
    g_atomic_rc_box_release_full(archive, clear_archive);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LogArchive, log_archive_release)

int open_nameless_file(GError **error) {
    g_autofree char *path = NULL;
    const int file = g_file_open_tmp("restage-XXXXXX", &path, error);
    if (file >= 0) {
        g_unlink(path);
    }
    return file;
}

static void add_part(GArray *parts, const LogPart *file, const char *name, LogPart part) {
    part.path = g_build_filename(file->path, g_str_has_prefix(name, "./") ? name + 2 : name, NULL);
    part.archive = g_atomic_rc_box_acquire(part.archive);
    g_array_append_val(parts, part);
}

static bool list_zip(const LogPart *file, GArray *parts, GError **error) {
    unzFile zip = unzOpen64(file->path);
    if (!zip) {
        return fail_input(error, "%s: the zip is damaged or cut off", file->path);
    }
    g_autoptr(LogArchive) archive = g_atomic_rc_box_new0(LogArchive);
    archive->zip_path = g_strdup(file->path);
    for (int status = unzGoToFirstFile(zip); status == UNZ_OK; status = unzGoToNextFile(zip)) {
        char name[PATH_MAX] = {0};
        unz64_file_pos position = {0};
        unzGetCurrentFileInfo64(zip, NULL, name, sizeof name - 1, NULL, 0, NULL, 0);
        unzGetFilePos64(zip, &position);
        if (!g_str_has_suffix(name, "/")) {
            add_part(parts, file, name,
                     (LogPart){.archive = archive,
                               .offset = position.pos_in_zip_directory,
                               .extent = position.num_of_file});
        }
    }
    unzClose(zip);
    return true;
}

typedef struct {
    int file;
    uint64_t length;
    int failure; // an errno
} Unpacked;

static bool write_unpacked(void *sink, const char *bytes, size_t length) {
    Unpacked *unpacked = sink;
    unpacked->length += length;
    unpacked->failure = unpacked->length >> 30U >= MAX_TAR_GIB ? EFBIG : 0;
    while (length > 0 && !unpacked->failure) {
        const ssize_t written = TEMP_FAILURE_RETRY(write(unpacked->file, bytes, length));
        unpacked->failure = written < 0 ? errno : 0;
        bytes += MAX(written, 0);
        length -= MAX(written, 0);
    }
    return !unpacked->failure;
}

static int open_tar(const LogPart *part, GError **error) {
    char start[TAR_BLOCK];
    const int plain = open(part->path, O_RDONLY | O_CLOEXEC);
    if (plain >= 0 && read(plain, start, sizeof start) == sizeof start && is_tar(start, sizeof start)) {
        return plain;
    }
    if (plain >= 0) {
        close(plain);
    }
    Unpacked unpacked = {.file = open_nameless_file(error)};
    if (unpacked.file >= 0) {
        log_part_decode(part, (ByteStreams){.write = write_unpacked, .sink = &unpacked});
    }
    if (unpacked.failure) {
        close(unpacked.file);
        fail_input(error, "%s: cannot unpack it in %s, where the limit is %d GiB: %s", part->path,
                   g_get_tmp_dir(), MAX_TAR_GIB, g_strerror(unpacked.failure));
        return -1;
    }
    return unpacked.file;
}

// In octal; from 8 GiB on, in binary after a byte with its top bit set.
static uint64_t entry_size(const TarHeader *header) {
    g_autofree char *digits = g_strndup(header->size, sizeof header->size);
    uint64_t binary = 0;
    memcpy(&binary, header->size + sizeof header->size - sizeof binary, sizeof binary);
    return MIN(*header->size & 0x80 ? GUINT64_FROM_BE(binary) : g_ascii_strtoull(digits, NULL, 8),
               INT64_MAX / 4);
}

// A name that does not fit a header is the content of an entry before it. NULL if this one has none.
static char *long_name(int tar, const TarHeader *header, uint64_t offset) {
    static const char PAX_KEY[] = " path=";
    char text[2 * PATH_MAX] = {0};
    if ((header->type != GNU_LONG_NAME && header->type != PAX_HEADER) ||
        pread(tar, text, MIN(entry_size(header), sizeof text - 1), (off_t)offset) <= 0) {
        return NULL;
    }
    if (header->type == GNU_LONG_NAME) {
        return g_strdup(text);
    }
    const char *key = strstr(text, PAX_KEY);
    return key ? g_strndup(key + strlen(PAX_KEY), strcspn(key + strlen(PAX_KEY), "\n")) : NULL;
}

static char *short_name(const TarHeader *header) {
    const bool has_prefix = header->magic[strlen(TMAGIC)] == '\0' && *header->prefix;
    return g_strdup_printf("%.*s%s%.*s", has_prefix ? (int)sizeof header->prefix : 0, header->prefix,
                           has_prefix ? "/" : "", (int)sizeof header->name, header->name);
}

static bool list_tar(const LogPart *file, GArray *parts, GError **error) {
    const int tar = open_tar(file, error);
    if (tar < 0) {
        return false;
    }
    g_autoptr(LogArchive) archive = g_atomic_rc_box_new0(LogArchive);
    archive->tar = tar;
    g_autofree char *next_name = NULL;
    TarHeader header;
    uint64_t offset = 0;
    ssize_t got = 0;
    while ((got = pread(tar, &header, sizeof header, (off_t)offset)) == sizeof header &&
           is_tar((const char *)&header, sizeof header)) {
        offset += sizeof header;
        g_autofree char *name = next_name ? next_name : short_name(&header);
        next_name = long_name(tar, &header, offset);
        if (header.type == REGTYPE || header.type == AREGTYPE) {
            add_part(parts, file, name,
                     (LogPart){.archive = archive, .offset = offset, .extent = entry_size(&header)});
        }
        offset += (entry_size(&header) + TAR_BLOCK - 1) / TAR_BLOCK * TAR_BLOCK;
    }
    return (got == sizeof header && !*header.name) ||
           fail_input(error, "%s: the tar is damaged or cut off", file->path);
}

bool list_archive(const LogPart *file, GArray *parts, GError **error) {
    if (file->archive) {
        return fail_input(error, "%s is an archive inside an archive; unpack the outer one", file->path);
    }
    Peek peek;
    log_part_peek(file, &peek);
    return is_zip(&peek) ? list_zip(file, parts, error) : list_tar(file, parts, error);
}
