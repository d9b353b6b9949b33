package restage.seat;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.scheduler.Task;
import org.apache.spark.scheduler.TaskDescription;
import org.apache.spark.scheduler.TaskSetManager;
import restage.seat.Executors.Executor;
import restage.seat.Wire.TaskId;

/**
 * Every launch so far. restage numbers a partition's attempts through the whole run; Spark starts again with each
 * task set, and gives a shuffle a new stage in each job.
 */
final class Attempts {
    /** One of Spark's tasks. It is several attempts if it finds cache blocks gone, and goes on without them. */
    record Launch(TaskDescription description, Task<?> task, TaskSetManager set, Executor executor) {
        long taskId() {
            return description.taskId();
        }
    }

    static final class Attempt {
        final TaskId id;
        final Launch launch;
        final Attempt earlier;
        boolean askedToCommit;
        boolean cancelled;
        boolean reported;
        MapStatus output;

        private Attempt(TaskId id, Launch launch, Attempt earlier) {
            this.id = id;
            this.launch = launch;
            this.earlier = earlier;
        }
    }

    private final Attempt[][] latest;
    private final List<Attempt> byTaskId = new ArrayList<>();

    Attempts(Setup setup) {
        latest = new Attempt[setup.stages().size()][];
        for (int stage = 0; stage < latest.length; stage++) {
            latest[stage] = new Attempt[setup.partitionsOf(stage)];
        }
    }

    Attempt add(int stage, Launch launch) {
        int partition = launch.task().partitionId();
        Attempt attempt =
            new Attempt(new TaskId(stage, partition, count(stage, partition)), launch, latest[stage][partition]);
        latest[stage][partition] = attempt;
        while (byTaskId.size() <= launch.taskId()) {
            byTaskId.add(null);
        }
        byTaskId.set((int) launch.taskId(), attempt);
        return attempt;
    }

    int count(int stage, int partition) {
        return latest[stage][partition] == null ? 0 : latest[stage][partition].id.attempt() + 1;
    }

    /** Null if there has been none. */
    Attempt latest(int stage, int partition) {
        return latest[stage][partition];
    }

    /** Null for the attempt NONE. */
    Attempt find(TaskId id) {
        Attempt attempt = latest[id.stage()][id.partition()];
        while (attempt != null && attempt.id.attempt() != id.attempt()) {
            attempt = attempt.earlier;
        }
        return attempt;
    }

    Attempt ofTask(long taskId) {
        return byTaskId.get((int) taskId);
    }

    Attempt writerOf(int stage, int partition, MapStatus output) {
        Attempt attempt = latest[stage][partition];
        while (attempt.output != output) {
            attempt = attempt.earlier;
        }
        return attempt;
    }
}
