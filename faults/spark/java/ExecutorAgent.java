package restage.spark;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rpc.RpcCallContext;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.util.TaskCompletionListener;
import org.apache.spark.util.TaskFailureListener;
import restage.spark.Endpoint.Message;
import restage.spark.Endpoint.Verb;

/** The plugin inside an executor. It decides nothing, and harms only its own process and files. */
final class ExecutorAgent implements ExecutorPlugin {
    private static final int KILLED_STATUS = 128 + 9;

    private RpcEndpointRef driver;
    private boolean watchesCommits;
    private boolean dropsFetches;

    @Override
    public void init(PluginContext context, Map<String, String> fromDriver) {
        if (fromDriver.containsKey(FaultPlugin.ACTIVE_KEY)) {
            driver = Endpoint.findDriver();
            dropsFetches = fromDriver.containsKey(FaultPlugin.DROPS_KEY);
            RpcEndpointRef self = Endpoint.open(Endpoint.EXECUTOR, ExecutorAgent::obey);
            watchesCommits = (Boolean) Endpoint.askDriver(driver, Verb.HELLO, context.executorID(), self);
        }
    }

    private static void obey(Message order, RpcCallContext call) {
        if (order.verb() == Verb.DIE) {
            Runtime.getRuntime().halt(KILLED_STATUS); // as abrupt as SIGKILL: no hook runs, nothing is said
        }
        try {
            call.reply(Damage.inflict(order.text(1), (int) order.number(2), order.number(3), order.flag(4),
                                      order.flag(5)));
        } catch (IOException failure) {
            call.sendFailure(failure);
        }
    }

    @Override
    public void onTaskStart() {
        if (driver == null) {
            return;
        }
        prepare();
        TaskContext task = TaskContext.get();
        if ((Boolean) Endpoint.askDriver(driver, Verb.START, task.taskAttemptId())) {
            Thread.currentThread().setContextClassLoader(new Tripwire());
        } else if (watchesCommits) {
            onSuccess(task, () -> reach(driver, "", "after_commit", 0));
        }
    }

    /** Runs a step once the task has done its work, unless it has failed. The step that was added last runs first. */
    static void onSuccess(TaskContext task, Runnable step) {
        AtomicBoolean failed = new AtomicBoolean();
        task.addTaskFailureListener((TaskFailureListener) (ended, failure) -> failed.set(true));
        task.addTaskCompletionListener((TaskCompletionListener) ended -> {
            if (!failed.get()) {
                step.run();
            }
        });
    }

    /** Spark 4 makes its shuffle manager only after its plugins. */
    private synchronized void prepare() {
        if (dropsFetches) {
            DroppedFetches.install(SparkEnv.get());
            dropsFetches = false;
        }
    }

    /** Parks the current task at a point, if it belongs to {@code stage} ("" for any), and may end it there. */
    static void reach(RpcEndpointRef driver, String stage, String point, long record) {
        if ((Boolean) Endpoint.askDriver(driver, Verb.REACHED, TaskContext.get().taskAttemptId(), stage, point,
                                         record)) {
            throw new TaskKilledByFault(point);
        }
    }

    /**
     * Fails a task before any of the application's code. Spark swallows what onTaskStart throws, but the task's
     * next step is to deserialize its RDD through the thread's class loader.
     */
    private static final class Tripwire extends ClassLoader {
        Tripwire() {
            super(Thread.currentThread().getContextClassLoader());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.equals(RDD.class.getName()) && Thread.currentThread().getContextClassLoader() == this) {
                Thread.currentThread().setContextClassLoader(getParent());
                throw new TaskKilledByFault("start");
            }
            return super.loadClass(name, resolve);
        }
    }
}
