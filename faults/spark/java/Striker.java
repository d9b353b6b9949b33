package restage.spark;

import java.util.Map;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkContext;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.scheduler.MapStatus;
import restage.spark.Endpoint.Verb;
import restage.spark.Settings.Fault;
import restage.spark.Stages.Task;

/** Has executors carry out the faults that strike once, and returns when they are complete. */
final class Striker {
    /** An application's first stage can be over before its last executor is up. */
    private static final long START_SECONDS = 60;
    private static final Map<String, String> DAMAGE_REASONS =
        Map.of("delete_output", "deleted", "corrupt_output", "corrupted", "truncate_output", "truncated");

    private final Settings settings;
    private final SparkContext context;
    private final Stages stages;
    private final Roster roster;
    private final EventLog log;
    private final Observer observer;

    Striker(Settings settings, SparkContext context, Stages stages, Roster roster, EventLog log, Observer observer) {
        this.settings = settings;
        this.context = context;
        this.stages = stages;
        this.roster = roster;
        this.log = log;
        this.observer = observer;
    }

    /** A fault that finds nothing to strike has not fired. */
    void strike(Fault fault) {
        if (fault.kind().equals("kill_executor")) {
            kill(fault);
        } else if (fault.kind().equals("evict_cache")) {
            evict(fault);
        } else if (DAMAGE_REASONS.containsKey(fault.kind())) {
            stages.outputsOf(fault).forEach(copy -> damage(fault, copy));
        }
    }

    void announce(Fault fault, String target) {
        observer.onFault(fault.number());
        log.add(EventLog.truth("FaultFired")
                    .put("Rule", fault.number())
                    .put("Text", fault.kind() + " " + target));
    }

    boolean isAlive(String executor) {
        return roster.endpointOf(executor) != null;
    }

    private void damage(Fault fault, Task copy) {
        RpcEndpointRef holder = roster.endpointOf(copy.executor());
        if (holder != null &&
            (Boolean)Endpoint.askExecutor(holder, Verb.DAMAGE, fault.kind(), copy.stage().shuffle(),
                                          copy.id(), fault.data(), fault.index())) {
            announce(fault, copy.toString());
            log.add(EventLog.truth("OutputDestroyed")
                        .put("Task ID", copy.id())
                        .put("Reason", DAMAGE_REASONS.get(fault.kind())));
            if (settings.verifySetup() && fault.kind().equals("delete_output")) {
                forget(copy);
            }
        }
    }

    /**
     * Tells Spark of the loss, as the death of an executor that held nothing else would. Left to find out by a fetch,
     * it would give up all that a local run has made, and so hide what a partial loss does.
     */
    private void forget(Task copy) {
        MapOutputTrackerMaster tracker = (MapOutputTrackerMaster) context.env().mapOutputTracker();
        MapStatus status = tracker.shuffleStatuses().apply(copy.stage().shuffle()).mapStatuses()[copy.partition()];
        if (status != null) {
            tracker.unregisterMapOutput(copy.stage().shuffle(), copy.partition(), status.location());
        }
    }

    private void evict(Fault fault) {
        int rdd = stages.cachedRdd(fault.dataset());
        for (RpcEndpointRef holder : roster.endpoints()) {
            if (rdd >= 0 && (Boolean) Endpoint.askExecutor(holder, Verb.EVICT, rdd, fault.partitions())) {
                announce(fault, fault.dataset());
            }
        }
    }

    private void kill(Fault fault) {
        String id = roster.idOf(fault.executor());
        if (!roster.awaitStart(id, START_SECONDS)) {
            return;
        }
        if (!fault.restart()) {
            context.requestTotalExecutors(roster.aliveCount() - 1, 0,
                                          scala.collection.immutable.Map$.MODULE$.empty());
        }
        announce(fault, Integer.toString(fault.executor()));
        log.add(EventLog.truth("ExecutorDied").put("Executor ID", id));
        Endpoint.tellExecutor(roster.endpointOf(id), Verb.DIE);
        roster.awaitDeath(id);
        if (fault.restart() && settings.awaitReplacements()) {
            roster.awaitReplacement(fault.executor());
        }
    }
}
