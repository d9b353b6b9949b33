package restage.spark;

import java.io.Serializable;
import org.apache.spark.TaskContext;

/** One expression's stream for rand(). It is restage's own, so that the same attempt draws the same numbers. */
final class Draws implements Serializable {
    static final int PARTITION_OF_TASK = -1;
    private static final long serialVersionUID = 1;
    private static final long STEP = 0x9e3779b97f4a7c15L;

    enum Purpose { KEY, VALUE, SELECTION, COMBINING }

    record Seed(long seed, int dataset) implements Serializable {
        Draws open(Purpose purpose, int partition) {
            return new Draws(this, purpose, partition);
        }
    }

    private final Seed seed;
    private final Purpose purpose;
    private final int partition;
    private transient Long state;

    private Draws(Seed seed, Purpose purpose, int partition) {
        this.seed = seed;
        this.purpose = purpose;
        this.partition = partition;
    }

    /** What all calls of rand() for the next record start from. */
    long nextRecord() {
        state = state == null ? firstState() : state + STEP;
        return mix(state);
    }

    static long site(int position, long argument) {
        return mix(position + 1L) + argument;
    }

    static double draw(long record, long site) {
        return (mix((record ^ site) + STEP) >>> 11) * 0x1p-53;
    }

    /** As evaluator_new and evaluator_fork in engine/task/context.c. */
    private long firstState() {
        TaskContext task = TaskContext.get();
        int attempt = (Integer) Endpoint.askDriver(Endpoint.findDriver(), Endpoint.Verb.ATTEMPT, task.taskAttemptId());
        int place = partition == PARTITION_OF_TASK ? task.partitionId() : partition;
        long start = seed.seed;
        for (int part : new int[] {seed.dataset, place, attempt}) {
            start = mix(start + 1) + part;
        }
        start = mix(start);
        return switch (purpose) {
            case KEY -> mix(start + STEP);
            case VALUE -> mix(start + 2 * STEP);
            case SELECTION -> start + 2 * STEP;
            case COMBINING -> start;
        };
    }

    static long mix(long bits) {
        bits = (bits ^ bits >>> 30) * 0xbf58476d1ce4e5b9L;
        bits = (bits ^ bits >>> 27) * 0x94d049bb133111ebL;
        return bits ^ bits >>> 31;
    }
}
