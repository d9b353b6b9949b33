package restage.spark;

import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.apache.spark.SparkEnv;
import org.apache.spark.serializer.DeserializationStream;
import org.apache.spark.serializer.JavaSerializer;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.SerializerInstance;
import scala.reflect.ClassTag;

/**
 * Takes the place of the serializer for closures. A task's first step after its plugins have been told is to ask for
 * an instance and read its RDD with it, and that one reading is handed to the task's {@link TaskWatch}.
 */
final class TaskLoader extends JavaSerializer {
    private static final long serialVersionUID = 1;
    private static final ThreadLocal<TaskWatch> STARTING = new ThreadLocal<>();

    /** As Externalizable demands; it is never sent anywhere. */
    public TaskLoader() {
        super(SparkEnv.get().conf());
    }

    static void install(SparkEnv env) {
        Fields.set(env, "closureSerializer", new TaskLoader());
    }

    static void handNextTaskTo(TaskWatch watch) {
        STARTING.set(watch);
    }

    @Override
    public SerializerInstance newInstance() {
        SerializerInstance plain = super.newInstance();
        TaskWatch watch = STARTING.get();
        STARTING.remove();
        return watch == null ? plain : new Instance(plain, watch);
    }

    private static final class Instance extends SerializerInstance {
        private final SerializerInstance plain;
        private final TaskWatch watch;

        Instance(SerializerInstance plain, TaskWatch watch) {
            this.plain = plain;
            this.watch = watch;
        }

        @Override
        @SuppressWarnings("unchecked")
        public <T> T deserialize(ByteBuffer bytes, ClassLoader loader, ClassTag<T> type) {
            return (T) watch.load(bytes.array(), loader);
        }

        @Override
        public <T> T deserialize(ByteBuffer bytes, ClassTag<T> type) {
            return plain.deserialize(bytes, type);
        }

        @Override
        public <T> ByteBuffer serialize(T value, ClassTag<T> type) {
            return plain.serialize(value, type);
        }

        @Override
        public SerializationStream serializeStream(OutputStream out) {
            return plain.serializeStream(out);
        }

        @Override
        public DeserializationStream deserializeStream(InputStream in) {
            return plain.deserializeStream(in);
        }
    }
}
