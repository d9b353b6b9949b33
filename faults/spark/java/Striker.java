package restage.spark;

import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.rpc.RpcEndpointRef;
import restage.spark.Endpoint.Verb;
import restage.spark.Settings.Rule;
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

    Striker(Settings settings, SparkContext context, Stages stages, Roster roster, EventLog log) {
        this.settings = settings;
        this.context = context;
        this.stages = stages;
        this.roster = roster;
        this.log = log;
    }

    /** A rule that finds nothing to strike has not fired. */
    void strike(Rule rule) {
        if (rule.kind().equals("kill_executor")) {
            kill(rule);
        } else if (DAMAGE_REASONS.containsKey(rule.kind())) {
            stages.outputsOf(rule).forEach(copy -> damage(rule, copy));
        }
    }

    void announce(Rule rule, String target) {
        log.add(EventLog.truth("FaultFired").put("Rule", rule.number()).put("Text", rule.kind() + " " + target));
    }

    boolean isAlive(String executor) {
        return roster.endpointOf(executor) != null;
    }

    private void damage(Rule rule, Task copy) {
        RpcEndpointRef holder = roster.endpointOf(copy.executor());
        if (holder != null && (Boolean) Endpoint.askExecutor(holder, Verb.DAMAGE, rule.kind(), copy.stage().shuffle(),
                                                             copy.id(), rule.data(), rule.index())) {
            announce(rule, copy.toString());
            log.add(EventLog.truth("OutputDestroyed").put("Task ID", copy.id())
                        .put("Reason", DAMAGE_REASONS.get(rule.kind())));
        }
    }

    private void kill(Rule rule) {
        String id = roster.idOf(rule.executor());
        if (!roster.awaitStart(id, START_SECONDS)) {
            return;
        }
        if (!rule.restart()) {
            context.requestTotalExecutors(roster.aliveCount() - 1, 0, scala.collection.immutable.Map$.MODULE$.empty());
        }
        announce(rule, Integer.toString(rule.executor()));
        log.add(EventLog.truth("ExecutorDied").put("Executor ID", id));
        Endpoint.tellExecutor(roster.endpointOf(id), Verb.DIE);
        roster.awaitDeath(id);
        if (rule.restart() && settings.awaitReplacements()) {
            roster.awaitReplacement(rule.executor());
        }
    }
}
