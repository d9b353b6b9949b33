// The text inside a compressed file. As in Hadoop, the end of its name chooses the codec.
#pragma once

#include "engine/base/error.h"

#include <sys/types.h>

typedef struct TextCodec TextCodec;

// NULL for a file that is to be read as it stands: one with no codec's extension, or that does not start as
// that codec's files do. gzip is known under any name.
const TextCodec *text_codec_of(const char *path, int descriptor);

// The name of the codec that the extension stands for, or NULL. Not gzip: browsers unpack a download and keep
// its name.
const char *text_codec_claimed(const char *path);

typedef struct Unpacker Unpacker;

Unpacker *unpacker_new(const TextCodec *codec, int descriptor); // which stays the caller's
void unpacker_free(Unpacker *unpacker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unpacker, unpacker_free)

// Fills `room` unless the text ends first. Returns how many bytes it gave, or -1 on a failure.
ssize_t unpacker_read(Unpacker *unpacker, char *to, size_t room, GError **error);
