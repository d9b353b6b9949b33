package restage.seat;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.FileUtils;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.broadcast.BroadcastFactory;
import org.apache.spark.internal.config.ConfigEntry;
import org.apache.spark.scheduler.LiveListenerBus;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.serializer.DeserializationStream;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.storage.BlockManager;
import org.apache.spark.util.AccumulatorContext;
import scala.Option;
import scala.reflect.ClassTag;

/**
 * The one SparkContext, which the scheduler's classes need around them. Once it has started, its ports are closed and
 * its folders removed, so a JVM that is killed leaves nothing.
 */
final class Driver {
    /** Only {@link Offers} lets so much time pass. */
    static final long LOCALITY_WAIT_MS = 3_600_000;

    private static final Field EPOCH = Reflection.field(MapOutputTrackerMaster.class, "epoch");
    private static final Field SHUFFLE_IDS = Reflection.field(SparkContext.class, "nextShuffleId");
    private static final Field RDD_IDS = Reflection.field(SparkContext.class, "nextRddId");
    private static final Field SERVICE = Reflection.field(BlockManager.class, "externalShuffleServiceEnabled");

    private final Settings settings = new Settings();
    private final Shelf shelf = new Shelf();
    private final SparkContext context;
    private Runnable onStageCompleted;

    Driver() throws IOException {
        Path folder = Files.createTempDirectory("restage-spark-");
        try {
            context = start(folder);
        } finally {
            FileUtils.deleteDirectory(folder.toFile());
        }
        SparkEnv env = context.env();
        env.blockManager().blockTransferService().close();
        env.rpcEnv().shutdown();
        Reflection.setNamed(env, "closureSerializer", shelf);
        Reflection.setNamed(env.broadcastManager(), "broadcastFactory",
                       DriverLog.proxy(BroadcastFactory.class, (self, method, arguments) -> null));
        Reflection.setNamed(context, "_listenerBus", new LiveListenerBus(settings) {
            @Override
            public void post(SparkListenerEvent event) {
                if (event instanceof SparkListenerStageCompleted) {
                    onStageCompleted.run();
                }
            }
        });
        context.checkpointDir_$eq(Option.apply("checkpoints"));
        context.setLocalProperty("callSite.long", ""); // or each RDD takes a stack trace
    }

    private SparkContext start(Path folder) {
        settings.setMaster("local[1]").setAppName("restage");
        Map.of("spark.local.dir", folder.toString(),
               "spark.driver.host", "127.0.0.1",
               "spark.driver.bindAddress", "127.0.0.1",
               "spark.ui.enabled", "false",
               "spark.cleaner.referenceTracking", "false",
               "spark.shuffle.reduceLocality.enabled", "false",
               "spark.executor.heartbeatInterval", "20d",
               "spark.network.timeout", "24d",
               "spark.network.timeoutInterval", "20d",
               "spark.storage.blockManagerSlaveTimeoutMs", "24d")
            .forEach(settings::set);
        return new SparkContext(settings);
    }

    SparkContext context() {
        return context;
    }

    MapOutputTrackerMaster tracker() {
        return (MapOutputTrackerMaster) context.env().mapOutputTracker();
    }

    Shelf shelf() {
        return shelf;
    }

    void onStageCompleted(Runnable step) {
        onStageCompleted = step;
    }

    void setNextRddId(int id) {
        ((AtomicInteger) Reflection.get(RDD_IDS, context)).set(id);
    }

    /** Forgets the last run, and takes the settings of the next. */
    void reset(Setup setup) {
        shelf.objects.clear();
        AccumulatorContext.clear();
        tracker().shuffleStatuses().clear();
        Reflection.set(EPOCH, tracker(), 0L);
        ((AtomicInteger) Reflection.get(SHUFFLE_IDS, context)).set(0);

        Setup.Policy policy = setup.policy();
        Reflection.set(SERVICE, context.env().blockManager(), policy.shuffleService());
        settings.change("spark.shuffle.service.enabled", policy.shuffleService());
        settings.change("spark.files.fetchFailure.unRegisterOutputOnHost", policy.wholeHost());
        settings.change("spark.speculation", policy.speculation());
        settings.change("spark.task.maxFailures", policy.taskFailures());
        settings.change("spark.stage.maxConsecutiveAttempts", policy.stageAttempts());
        settings.change("spark.locality.wait", setup.cluster().fixedPlacement() ? LOCALITY_WAIT_MS : 0);
    }

    /** Spark parses a setting each time that it is read, and copies them all for some readers. */
    @SuppressWarnings("serial")
    private static final class Settings extends SparkConf {
        private final Map<String, Object> parsed = new ConcurrentHashMap<>();

        Settings() {
            super(false);
        }

        void change(String key, Object value) {
            if (!value.toString().equals(get(key, null))) {
                set(key, value.toString());
            }
        }

        @Override
        public SparkConf set(String key, String value, boolean silent) {
            parsed.clear();
            return super.set(key, value, silent);
        }

        @Override
        @SuppressWarnings("unchecked")
        public <T> T get(ConfigEntry<T> entry) {
            Object value = parsed.get(entry.key());
            if (value == null && (value = super.get(entry)) != null) {
                parsed.put(entry.key(), value);
            }
            return (T) value;
        }

        @Override
        public SparkConf clone() {
            return this;
        }
    }

    /** Nothing leaves this JVM, so an object is serialized as its place in a list. */
    static final class Shelf extends Serializer {
        private final List<Object> objects = new ArrayList<>();

        ByteBuffer put(Object object) {
            objects.add(object);
            return ByteBuffer.allocate(Integer.BYTES).putInt(0, objects.size() - 1);
        }

        @SuppressWarnings("unchecked")
        <T> T get(ByteBuffer place) {
            return (T) objects.get(place.getInt(0));
        }

        @Override
        public SerializerInstance newInstance() {
            return new SerializerInstance() {
                @Override
                public <T> ByteBuffer serialize(T object, ClassTag<T> type) {
                    return put(object);
                }

                @Override
                public <T> T deserialize(ByteBuffer place, ClassTag<T> type) {
                    return get(place);
                }

                @Override
                public <T> T deserialize(ByteBuffer place, ClassLoader loader, ClassTag<T> type) {
                    return get(place);
                }

                @Override
                public SerializationStream serializeStream(OutputStream stream) {
                    throw new UnsupportedOperationException();
                }

                @Override
                public DeserializationStream deserializeStream(InputStream stream) {
                    throw new UnsupportedOperationException();
                }
            };
        }
    }
}
