package restage.spark;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogEvent;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart;

/** Writes beyond the local disk that the driver makes, or that no task's {@link Sink} shows. */
final class RemoteWrites {
    private static final Pattern CHANGES_TABLE = Pattern.compile(
        "(Atomic)?(Create|Drop|Alter|Rename|Replace|Truncate|DeleteFrom)(Table|Namespace)\\w*|\\w+ExecV1");
    private static final Pattern LOCAL_PATH = Pattern.compile("(file:|(?![a-zA-Z][\\w+.-]*:)).*");
    private static final Pattern EMBEDDED_METASTORE = Pattern.compile("|jdbc:derby:(?!//).*");

    private RemoteWrites() {}

    /** Words for where the event says that Spark is about to write, or null. */
    static String announcedBy(SparkListenerEvent event, SparkContext context) {
        if (event instanceof ExternalCatalogEvent) {
            return hasRemoteMetastore(context) ? "a Hive metastore" : null;
        }
        if (!(event instanceof SparkListenerSQLExecutionStart start)) {
            return null;
        }
        QueryExecution query = SQLExecution.getQueryExecution(start.executionId());
        if (query == null) {
            return null;
        }
        if (query.logical() instanceof SaveIntoDataSourceCommand save) {
            String provider = save.dataSource().getClass().getSimpleName();
            boolean local = save.options().get("path").exists(path -> LOCAL_PATH.matcher(path).matches());
            return provider.startsWith("Jdbc") ? "a database, over JDBC"
                : local ? null : "a table, through " + provider;
        }
        boolean hasCatalog = Scala.toJava(query.sparkSession().conf().getAll().keys()).stream()
            .anyMatch(key -> key.startsWith("spark.sql.catalog."));
        return hasCatalog && CHANGES_TABLE.matcher(start.sparkPlanInfo().nodeName()).matches()
            ? "a catalog that spark.sql.catalog names" : null;
    }

    private static boolean hasRemoteMetastore(SparkContext context) {
        return context.conf().get("spark.sql.catalogImplementation", "").equals("hive") &&
            !(setting(context, "hive.metastore.uris").isEmpty() &&
              setting(context, "hive.metastore.client.factory.class").isEmpty() &&
              EMBEDDED_METASTORE.matcher(setting(context, "javax.jdo.option.ConnectionURL")).matches());
    }

    private static String setting(SparkContext context, String key) {
        return context.conf().get(key, context.hadoopConfiguration().get(key, ""));
    }

    /** Hadoop counts what each of its file systems has written in this JVM. */
    @SuppressWarnings("deprecation") // the newer statistics are kept only by some file systems
    static List<String> counted() {
        return FileSystem.getAllStatistics().stream()
            .filter(counts -> !Set.of("file", "").contains(counts.getScheme()))
            .filter(counts -> counts.getBytesWritten() > 0 || counts.getWriteOps() > 0)
            .map(counts -> counts.getScheme() + ": storage")
            .toList();
    }
}
