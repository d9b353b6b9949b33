package restage.spark;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * What restage asks of the plugin, as scenarios/runner/spark/rules.c writes it. A null stage or a negative
 * number means "any". With {@code ownJob}, the application is {@link JobRunner}, which names the stages and
 * numbers the executors and jobs as the scenario does; otherwise Spark's ids count.
 */
record Settings(boolean ownJob, boolean allowCluster, boolean awaitReplacements, List<Rule> rules) {
    static final String FOLDER_KEY = "spark.restage.folder";

    record Moment(String kind, String stage, int partition, int attempt, int executor, int job, String point,
                  long record, int nth) {}

    record Rule(int number, String kind, String place, String stage, List<Integer> partitions, int attempt,
                List<Integer> reducers, int times, String point, long record, boolean data, boolean index,
                int executor, boolean restart, Moment at, Moment until) {
        boolean names(Stages.Task task) {
            return task.stage().isCalled(stage) && (attempt < 0 || attempt == task.attempt())
                && (partitions.isEmpty() || partitions.contains(task.partition()));
        }
    }

    /** A place inside a stage's tasks at which some rule or moment waits. */
    record Watch(String stage, String point, long record) implements java.io.Serializable {}

    static Settings read(Path folder) throws IOException {
        return new ObjectMapper().readValue(folder.resolve("faults.json").toFile(), Settings.class);
    }

    List<Watch> watches() {
        Stream<Watch> ofRules = rules.stream().map(rule -> new Watch(rule.stage, rule.point, rule.record));
        Stream<Watch> ofMoments = rules.stream()
            .flatMap(rule -> Stream.of(rule.at, rule.until))
            .filter(moment -> moment != null)
            .map(moment -> new Watch(moment.stage, moment.point, moment.record));
        return Stream.concat(ofRules, ofMoments).filter(watch -> watch.point != null).distinct().toList();
    }

    Rule firstOfKind(String kind) {
        return rules.stream().filter(rule -> rule.kind.equals(kind)).findFirst().orElse(null);
    }
}
