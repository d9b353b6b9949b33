package restage.spark;

import java.io.File;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.network.buffer.FileSegmentManagedBuffer;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.netty.SparkTransportConf;
import org.apache.spark.network.util.TransportConf;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.ShuffleBlockBatchId;
import org.apache.spark.storage.ShuffleBlockId;
import scala.Option;

/** Spark's shuffle manager, but the driver is asked before each block is served. Used only for drop_fetch. */
public final class DroppingShuffleManager extends SortShuffleManager {
    /**
     * A dropped block is served from a path that cannot be opened. Netty finds that out in mid-response and closes
     * the connection, and a local read fails with an IOException.
     */
    private static final File NOWHERE = new File("/dev/null/dropped-by-restage");

    private final IndexShuffleBlockResolver resolver;

    public DroppingShuffleManager(SparkConf conf) {
        super(conf);
        TransportConf transport = SparkTransportConf.fromSparkConf(conf, "shuffle", 0, Option.empty(), Option.empty());
        resolver = new IndexShuffleBlockResolver(conf, null, super.shuffleBlockResolver().taskIdMapsForShuffle()) {
            @Override
            public ManagedBuffer getBlockData(BlockId id, Option<String[]> folders) {
                ManagedBuffer real = super.getBlockData(id, folders);
                return isDropped(id) ? new FileSegmentManagedBuffer(transport, NOWHERE, 0, real.size()) : real;
            }
        };
    }

    @Override
    public IndexShuffleBlockResolver shuffleBlockResolver() {
        return resolver;
    }

    private static boolean isDropped(BlockId id) {
        if (id instanceof ShuffleBlockBatchId batch) {
            return isDropped(batch.mapId(), batch.startReduceId(), batch.endReduceId());
        }
        return id instanceof ShuffleBlockId block && isDropped(block.mapId(), block.reduceId(), block.reduceId() + 1);
    }

    private static boolean isDropped(long mapId, int firstReducer, int endReducer) {
        long reader = TaskContext.get() == null ? -1 : TaskContext.get().taskAttemptId();
        return (Boolean) Endpoint.askDriver(Endpoint.findDriver(), Endpoint.Verb.FETCHING, reader, mapId, firstReducer,
                                            endReducer);
    }
}
