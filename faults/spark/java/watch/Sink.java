package restage.spark;

import java.net.URI;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;
import org.apache.spark.api.python.PythonRDD;
import org.apache.spark.internal.io.HadoopWriteConfigUtil;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.apache.spark.sql.execution.datasources.WriteJobDescription;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.SerializableJobConf;

/**
 * Where a result stage's rows go.
 *
 * @param target a local path, or words for somewhere else; may be null
 * @param schema null if it is not known
 * @param inLastRdd the stage's last RDD does the writing or packing, so the rows are those of its parent
 */
record Sink(Kind kind, String target, StructType schema, boolean inLastRdd) {
    /** scenarios/runner/spark/verify/observations.h explains them. */
    enum Kind { WRITE, REMOTE, COLLECT, COUNT, EFFECT, KEPT, INTERNAL }

    private static final Pattern PACKS_ROWS =
        Pattern.compile("/(WriteFilesExec\\.|SparkPlan\\.\\$anonfun\\$getByteArrayRdd|Dataset\\.\\$anonfun\\$toArrow)");
    private static final Pattern HARMLESS_WRITER = Pattern.compile("Noop|PackedRow|Memory|Console");

    /** Whether an object among a task's is one that {@link #of} needs to be given. */
    static boolean isClue(Object object) {
        return object instanceof WriteJobDescription || object instanceof HadoopWriteConfigUtil ||
            object instanceof StreamingDataWriterFactory ||
            object instanceof DataWriterFactory && !object.getClass().getName().contains("MicroBatch");
    }

    static Sink of(RDD<?> last, Object function, Object clue, TaskContext task) {
        String rddOrigins = Closures.ofRdd(last).origins();
        boolean packs = PACKS_ROWS.matcher(rddOrigins).find();
        if (clue instanceof WriteJobDescription write) {
            return toFiles(write.path(), write.serializableHadoopConf().value(), Closures.schemaOf(write.allColumns()),
                           packs);
        }
        if (clue instanceof HadoopWriteConfigUtil) {
            Object held = Fields.get(clue, "conf");
            Configuration conf =
                held instanceof SerializableJobConf job ? job.value() : ((SerializableConfiguration) held).value();
            String folder = conf.get("mapreduce.output.fileoutputformat.outputdir");
            return folder == null ? new Sink(Kind.REMOTE, "a Hadoop output format", null, false)
                                  : toFiles(folder, conf, null, false);
        }
        if (clue != null) {
            String writer = clue.getClass().getSimpleName();
            Kind kind = writer.contains("Foreach")        ? Kind.EFFECT
                : HARMLESS_WRITER.matcher(writer).find() ? Kind.COLLECT
                                                         : Kind.REMOTE;
            return new Sink(kind, kind == Kind.REMOTE ? "a table, through " + writer : null, null, false);
        }
        if (last instanceof PythonRDD && property(task, "callSite.short").startsWith("foreach")) {
            return new Sink(Kind.EFFECT, null, null, true);
        }
        String origins = Closures.in(function).origins();
        if (origins.contains("/JdbcUtils") || origins.contains("/KafkaWriter")) {
            String target = origins.contains("/JdbcUtils") ? "a database, over JDBC" : "Kafka";
            return new Sink(Kind.REMOTE, target, null, false);
        }
        return new Sink(kindOf(origins, rddOrigins, task), null, null, packs);
    }

    private static Kind kindOf(String origins, String rddOrigins, TaskContext task) {
        if (origins.contains("/RDD.$anonfun$foreach") || origins.contains("/AsyncRDDActions.$anonfun$foreach")) {
            return Kind.EFFECT;
        }
        if (rddOrigins.contains("/RangePartitioner") || origins.contains("/TableCacheQueryStageExec") ||
            origins.contains("/LocalRDDCheckpointData")) {
            return Kind.INTERNAL;
        }
        boolean broadcasts = List.of("spark.job.description", "spark.job.tags").stream()
            .anyMatch(key -> property(task, key).contains("broadcast exchange"));
        if (broadcasts || origins.contains("/ReliableCheckpointRDD")) {
            return Kind.KEPT;
        }
        return origins.contains("/RDD.$anonfun$count$") || origins.contains("/ZippedWithIndexRDD") ? Kind.COUNT
                                                                                                   : Kind.COLLECT;
    }

    private static Sink toFiles(String path, Configuration conf, StructType schema, boolean inLastRdd) {
        URI uri = new Path(path).toUri();
        String scheme = uri.getScheme() == null ? FileSystem.getDefaultUri(conf).getScheme() : uri.getScheme();
        return "file".equals(scheme) ? new Sink(Kind.WRITE, uri.getPath(), schema, inLastRdd)
                                     : new Sink(Kind.REMOTE, scheme + ": storage", schema, inLastRdd);
    }

    private static String property(TaskContext task, String key) {
        String value = task.getLocalProperty(key);
        return value == null ? "" : value;
    }
}
