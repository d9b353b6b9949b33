package restage.spark;

import java.util.List;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.AsyncEventQueue;
import org.apache.spark.scheduler.SparkListenerEvent;

/**
 * A queue of the listener bus that queues nothing. A listener hears of an event some time later, or never; this
 * sees it on the thread that posts it, so the scheduler takes no further step until a fault is complete.
 */
final class EventTap extends AsyncEventQueue {
    private final Injector injector;

    private EventTap(SparkContext context, Injector injector) {
        super("restage", context.conf(), context.listenerBus().metrics(), context.listenerBus());
        this.injector = injector;
    }

    static void install(SparkContext context, Injector injector) {
        queuesOf(context).add(new EventTap(context, injector));
    }

    static Injector injectorOf(SparkContext context) {
        for (AsyncEventQueue queue : queuesOf(context)) {
            if (queue instanceof EventTap tap) {
                return tap.injector;
            }
        }
        throw new IllegalStateException("restage's plugin is not loaded");
    }

    @SuppressWarnings("unchecked")
    private static List<AsyncEventQueue> queuesOf(SparkContext context) {
        return (List<AsyncEventQueue>) Fields.get(context.listenerBus(), "queues");
    }

    @Override
    public void post(SparkListenerEvent event) {
        injector.onEvent(event);
    }

    @Override
    public void start(SparkContext context) {}

    @Override
    public void stop() {
        injector.stop();
    }
}
