package restage.spark;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.EventLoggingListener$;
import org.apache.spark.scheduler.SparkListenerBlockUpdated;
import org.apache.spark.scheduler.SparkListenerEnvironmentUpdate;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerLogStart;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.storage.RDDBlockId;
import org.apache.spark.util.JsonProtocol;
import org.apache.spark.util.Utils;
import scala.Tuple2;

/**
 * An event log in Spark's format, with the ground truth as "restage.*" events among Spark's own. It is apart from
 * any log that the application keeps, and drops nothing.
 */
final class EventLog {
    private static final Set<String> LOGGED = Set.of(
        "SparkListenerApplicationStart", "SparkListenerApplicationEnd", "SparkListenerJobStart",
        "SparkListenerJobEnd", "SparkListenerStageSubmitted", "SparkListenerStageCompleted",
        "SparkListenerTaskStart", "SparkListenerTaskEnd", "SparkListenerExecutorAdded",
        "SparkListenerExecutorRemoved", "SparkListenerBlockManagerAdded", "SparkListenerBlockManagerRemoved",
        "SparkListenerUnpersistRDD", "SparkListenerEnvironmentUpdate", "SparkListenerSQLExecutionStart",
        "SparkListenerSQLAdaptiveExecutionUpdate", "SparkListenerSQLExecutionEnd");

    private final SparkConf conf;
    private final int contextNumber;
    private final Writer out;

    EventLog(SparkContext context, Path folder) throws IOException {
        conf = context.conf();
        contextNumber = claimNumber(folder);
        out = Files.newBufferedWriter(pathOf(folder, contextNumber));
        write(JsonProtocol.sparkEventToJsonString(new SparkListenerLogStart(context.version())));
        add(truth("Started"));
    }

    private static Path pathOf(Path folder, int context) {
        return folder.resolve(context == 0 ? "events.jsonl" : "events-" + context + ".jsonl");
    }

    /** A test run may have SparkContexts in several processes at once. */
    private static int claimNumber(Path folder) throws IOException {
        int number = 0;
        while (!pathOf(folder, number).toFile().createNewFile()) {
            number++;
        }
        return number;
    }

    /** The application's SparkContexts count from 0. */
    int contextNumber() {
        return contextNumber;
    }

    static ObjectNode truth(String name) {
        return JsonNodeFactory.instance.objectNode().put("Event", "restage." + name);
    }

    void add(ObjectNode truth) {
        write(truth.toString());
    }

    void add(SparkListenerEvent event) {
        boolean wanted = event instanceof SparkListenerBlockUpdated update
            ? update.blockUpdatedInfo().blockId() instanceof RDDBlockId block && block.rddId() < Pass.SHADOW_RDDS
            : LOGGED.contains(event.getClass().getSimpleName());
        if (wanted) {
            write(JsonProtocol.sparkEventToJsonString(redacted(event)));
        }
    }

    /** Hides what spark.redaction.regex hides in Spark's own log. */
    private SparkListenerEvent redacted(SparkListenerEvent event) {
        if (event instanceof SparkListenerEnvironmentUpdate update) {
            return EventLoggingListener$.MODULE$.redactEvent(conf, update);
        }
        if (event instanceof SparkListenerJobStart job) {
            return new SparkListenerJobStart(job.jobId(), job.time(), job.stageInfos(), redacted(job.properties()));
        }
        if (event instanceof SparkListenerStageSubmitted stage) {
            return new SparkListenerStageSubmitted(stage.stageInfo(), redacted(stage.properties()));
        }
        return event;
    }

    private Properties redacted(Properties properties) {
        Properties shown = new Properties();
        if (properties != null) {
            List<Tuple2<String, String>> entries = properties.stringPropertyNames().stream()
                .map(name -> new Tuple2<>(name, properties.getProperty(name))).toList();
            Utils.redact(conf, Scala.toScala(entries))
                .foreach(entry -> shown.setProperty(entry._1(), entry._2()));
        }
        return shown;
    }

    private synchronized void write(String line) {
        try {
            out.write(line);
            out.write('\n');
            out.flush(); // the driver may end without stopping Spark
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
