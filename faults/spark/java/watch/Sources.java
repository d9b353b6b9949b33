package restage.spark;

import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.Partition;
import org.apache.spark.rdd.HadoopPartition;
import org.apache.spark.rdd.HadoopRDD;
import org.apache.spark.rdd.NewHadoopPartition;
import org.apache.spark.rdd.NewHadoopRDD;
import org.apache.spark.sql.execution.datasources.FilePartition;
import org.apache.spark.sql.execution.datasources.FileScanRDD;
import org.apache.spark.sql.execution.datasources.jdbc.JDBCRDD;
import org.apache.spark.sql.execution.datasources.v2.DataSourceRDD;
import org.apache.spark.sql.execution.datasources.v2.DataSourceRDDPartition;

/** What a task reads from outside Spark: the path of a local file, or words for anything else. */
final class Sources {
    private Sources() {}

    static boolean isSource(Object rdd) {
        return rdd instanceof FileScanRDD || rdd instanceof HadoopRDD || rdd instanceof NewHadoopRDD ||
            rdd instanceof JDBCRDD || rdd instanceof DataSourceRDD;
    }

    static List<String> readBy(Partition split) {
        return of(split).toList();
    }

    private static Stream<String> of(Object split) {
        if (split instanceof FilePartition files) {
            return Arrays.stream(files.files()).map(file -> describe(file.pathUri()));
        }
        if (split instanceof DataSourceRDDPartition group) {
            return Scala.toJava(group.inputPartitions()).stream().flatMap(Sources::of);
        }
        if (split instanceof HadoopPartition old) {
            return of(old.inputSplit().value());
        }
        if (split instanceof NewHadoopPartition next) {
            return of(next.serializableHadoopSplit().value());
        }
        if (split instanceof org.apache.hadoop.mapreduce.lib.input.FileSplit file) {
            return Stream.of(describe(file.getPath().toUri()));
        }
        if (split instanceof org.apache.hadoop.mapreduce.lib.input.CombineFileSplit files) {
            return Arrays.stream(files.getPaths()).map(path -> describe(path.toUri()));
        }
        String kind = split.getClass().getSimpleName();
        return Stream.of(kind.startsWith("JDBC") ? "a database, over JDBC" : "a source with partitions of " + kind);
    }

    private static String describe(URI file) {
        return file.getScheme() == null || file.getScheme().equals("file") ? file.getPath()
                                                                          : file.getScheme() + ": storage";
    }
}
