package restage.spark;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import org.apache.spark.SparkFiles;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import scala.Tuple2;

/**
 * A partition of a textFile. restage has put its lines, each ended by a newline, into a range of one file, which
 * Spark ships to the executors.
 */
final class TextLines implements Iterator<Tuple2<Object, Object>> {
    private final InputStream in;
    private long left;

    TextLines(String file, long start, long end) {
        left = end - start;
        try {
            in = new BufferedInputStream(new FileInputStream(SparkFiles.get(file)));
            TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> close());
            in.skipNBytes(start);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void close() {
        try {
            in.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public boolean hasNext() {
        return left > 0;
    }

    @Override
    public Tuple2<Object, Object> next() {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        try {
            for (int next = in.read(); next != '\n' && next >= 0; next = in.read()) {
                line.write(next);
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        left -= line.size() + 1;
        return new Tuple2<>(null, line.toString(StandardCharsets.UTF_8));
    }
}
