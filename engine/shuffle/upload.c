// Normally the bytes go to a file under a temporary name, and one rename puts it in place.
//
// - The file cannot be made or written: the rest is still taken in, so that the sender can be told.
// - The sender goes away: the file stays under its temporary name, where no reader looks.
#include "engine/shuffle/upload.h"

static char *temporary_path(const Upload *upload) {
    return g_strconcat(upload->path, ".part", NULL);
}

void upload_start(Upload *upload, const char *disk, const BlockRequest *request) {
    Path path;
    upload->path = g_strdup(output_path(&path, disk, request->name, verb_extension(request->verb)));
    upload->left = request->position;
    g_autofree char *temporary = temporary_path(upload);
    upload->file = fopen(temporary, "we");
}

size_t upload_take(Upload *upload, const char *bytes, size_t length) {
    const size_t taken = (size_t)MIN((int64_t)length, upload->left);
    if (upload->file) {
        fwrite(bytes, 1, taken, upload->file);
    }
    upload->left -= (int64_t)taken;
    return taken;
}

bool upload_end(Upload *upload) {
    bool stored = false;
    if (upload->file) {
        g_autofree char *temporary = temporary_path(upload);
        const bool whole = upload->left == 0 && !ferror(upload->file);
        stored = fclose(upload->file) == 0 && whole && rename(temporary, upload->path) == 0;
    }
    g_free(upload->path);
    *upload = (Upload){0};
    return stored;
}
