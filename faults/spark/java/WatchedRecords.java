package restage.spark;

import java.util.Iterator;
import java.util.List;
import org.apache.spark.TaskContext;
import restage.spark.Settings.Watch;

/** The records of a scenario's dataset, passing the points that lie between a task's start and its commit. */
final class WatchedRecords<T> implements Iterator<T> {
    private final Iterator<T> records;
    private final Points points;
    private long count;

    WatchedRecords(Iterator<T> records, List<Watch> watches) {
        this.records = records;
        points = new Points(watches);
        ExecutorAgent.onSuccess(TaskContext.get(), points::passEnd); // a take stops reading early
        points.passRecords(0);
    }

    @Override
    public boolean hasNext() {
        boolean more = records.hasNext();
        if (!more) {
            points.passEnd();
        }
        return more;
    }

    @Override
    public T next() {
        T record = records.next();
        points.passRecords(++count);
        return record;
    }
}
