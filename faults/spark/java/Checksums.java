// Spark 4.1 and later.
package restage.spark;

import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.shuffle.checksum.RowBasedChecksum;

/** Turns checksum retry on for an RDD's shuffle, as Spark SQL does for its own. Older releases never compile it. */
final class Checksums implements Consumer<ShuffleDependency<?, ?, ?>> {
    @Override
    public void accept(ShuffleDependency<?, ?, ?> shuffle) {
        Fields.set(shuffle, "rowBasedChecksums",
                   Stream.generate(OfRows::new).limit(shuffle.partitioner().numPartitions()).toArray(RowBasedChecksum[]::new));
        Fields.set(shuffle, "checksumMismatchFullRetryEnabled", true);
    }

    private static final class OfRows extends RowBasedChecksum {
        private static final long serialVersionUID = 1;
        private static final long SPREAD = 0x9E3779B97F4A7C15L;

        @Override
        public long calculateRowChecksum(Object key, Object value) {
            long both = (long) String.valueOf(key).hashCode() << Integer.SIZE ^ String.valueOf(value).hashCode();
            return Long.rotateLeft(both * SPREAD, Integer.SIZE) * SPREAD;
        }
    }
}
