package restage.spark;

import java.util.Iterator;
import java.util.List;
import org.apache.spark.TaskContext;
import restage.spark.Settings.Watch;

/** The records of a stage's dataset, passing the points that lie between a task's start and its commit. */
final class WatchedRecords<T> implements Iterator<T> {
    private final Iterator<T> records;
    private final List<Watch> watches;
    private long count;
    private boolean ended;

    WatchedRecords(Iterator<T> records, List<Watch> watches) {
        this.records = records;
        this.watches = watches;
        // A take stops reading early.
        ExecutorAgent.onSuccess(TaskContext.get(), this::end);
        pass("record", 0);
    }

    @Override
    public boolean hasNext() {
        boolean more = records.hasNext();
        if (!more) {
            end();
        }
        return more;
    }

    @Override
    public T next() {
        T record = records.next();
        pass("record", ++count);
        return record;
    }

    /** Spark streams its input, so only now has every block surely been read. */
    private void end() {
        if (!ended) {
            ended = true;
            pass("after_fetch", 0);
            pass("before_commit", 0);
        }
    }

    private void pass(String point, long record) {
        for (Watch watch : watches) {
            if (watch.record() == record && watch.point().equals(point)) {
                ExecutorAgent.reach(Endpoint.findDriver(), watch.stage(), point, record);
            }
        }
    }
}
