package restage.spark;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** The digest of the newest copy of each map output and cache block. They are on disk, to spare the driver's heap. */
final class Copies {
    record Key(boolean isCache, int id, int partition) {}

    private record Place(long offset, int length) {}

    private final RandomAccessFile file;
    private final Map<Key, Place> places = new HashMap<>();

    Copies(Path folder) throws IOException {
        file = new RandomAccessFile(Files.createTempFile(folder, "digests", "").toFile(), "rw");
    }

    /** Null if there has been none. */
    Digest get(Key key) {
        Place place = places.get(key);
        try {
            if (place == null) {
                return null;
            }
            byte[] bytes = new byte[place.length];
            file.seek(place.offset);
            file.readFully(bytes);
            return Digest.fromBytes(bytes);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    void put(Key key, byte[] digest) {
        try {
            places.put(key, new Place(file.length(), digest.length));
            file.seek(file.length());
            file.write(digest);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
