package restage.spark;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.Files;
import org.apache.spark.SparkEnv;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import scala.Option;

/** Deletes, corrupts or truncates a map output of this executor, whose files only Spark's own resolver names. */
final class Damage {
    private Damage() {}

    /** Returns whether there was a file to harm. */
    static boolean inflict(String fault, int shuffle, long mapId, boolean toData, boolean toIndex) throws IOException {
        IndexShuffleBlockResolver resolver =
            (IndexShuffleBlockResolver) SparkEnv.get().shuffleManager().shuffleBlockResolver();
        File data = resolver.getDataFile(shuffle, mapId);
        File index = resolver.getIndexFile(shuffle, mapId, Option.empty());
        boolean harmsData = toData && data.exists();
        boolean harmsIndex = toIndex && index.exists();
        if (harmsData) {
            harm(fault, data, fault.equals("corrupt_output") ? blockEnds(index, data) : null);
        }
        if (harmsIndex) {
            harm(fault, index, new long[] {index.length()});
        }
        return harmsData || harmsIndex;
    }

    private static long[] blockEnds(File index, File data) throws IOException {
        if (index.length() == 0) {
            return new long[] {data.length()};
        }
        LongBuffer offsets = ByteBuffer.wrap(Files.readAllBytes(index.toPath())).asLongBuffer();
        long[] ends = new long[offsets.remaining()];
        offsets.get(ends);
        return ends;
    }

    private static void harm(String fault, File file, long[] blockEnds) throws IOException {
        if (fault.equals("delete_output")) {
            Files.delete(file.toPath());
            return;
        }
        try (RandomAccessFile bytes = new RandomAccessFile(file, "rw")) {
            if (fault.equals("truncate_output")) {
                bytes.setLength(0);
                return;
            }
            long start = 0;
            for (long end : blockEnds) {
                if (end > start && end <= bytes.length()) {
                    flip(bytes, start + (end - start) / 2);
                    start = end;
                }
            }
        }
    }

    private static void flip(RandomAccessFile bytes, long position) throws IOException {
        bytes.seek(position);
        int old = bytes.read();
        bytes.seek(position);
        bytes.write(~old);
    }
}
