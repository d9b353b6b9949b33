package restage.spark;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.spark.rpc.RpcEndpointRef;

/**
 * The application's executors. In a scenario they are numbered from 0, and a replacement takes over the number of
 * the one that died; Spark never uses an id twice.
 */
final class Roster {
    private static final long PATIENCE_SECONDS = 300;

    private final Map<String, RpcEndpointRef> alive = new HashMap<>();
    private final Set<String> dead = new HashSet<>();
    /** The id of each number's newest executor. Empty if the numbers are Spark's ids. */
    private final List<String> numbered = new ArrayList<>();

    synchronized void join(String id, RpcEndpointRef endpoint) {
        if (!dead.contains(id)) {
            alive.put(id, endpoint);
            fillVacancies();
        }
    }

    /** Negative if it has none. */
    synchronized int numberOf(String id) {
        return numbered.isEmpty() && id.matches("\\d+") ? Integer.parseInt(id) : numbered.indexOf(id);
    }

    /** Returns the number that it had. */
    synchronized int leave(String id) {
        int number = numberOf(id);
        alive.remove(id);
        dead.add(id);
        fillVacancies();
        return number;
    }

    private void fillVacancies() {
        for (String id : alive.keySet()) {
            for (int number = 0; number < numbered.size() && !numbered.contains(id); number++) {
                if (dead.contains(numbered.get(number))) {
                    numbered.set(number, id);
                }
            }
        }
        notifyAll();
    }

    synchronized void numberFirst(int count) {
        await(() -> alive.size() >= count, count + " executors to start");
        alive.keySet().stream().sorted(Comparator.comparingInt(Integer::parseInt)).limit(count).forEach(numbered::add);
    }

    synchronized String idOf(int number) {
        return numbered.isEmpty() ? Integer.toString(number) : numbered.get(number);
    }

    /** Null if it is dead. */
    synchronized RpcEndpointRef endpointOf(String id) {
        return alive.get(id);
    }

    synchronized List<RpcEndpointRef> endpoints() {
        return List.copyOf(alive.values());
    }

    synchronized int aliveCount() {
        return alive.size();
    }

    /** How many ids a cluster that counts from 0 has given out. */
    synchronized int idsUsed() {
        return alive.size() + dead.size();
    }

    synchronized boolean awaitStart(String id, long seconds) {
        return waitUpTo(seconds, () -> alive.containsKey(id) || dead.contains(id)) && alive.containsKey(id);
    }

    synchronized void awaitDeath(String id) {
        await(() -> dead.contains(id), "Spark to notice the death of executor " + id);
    }

    synchronized void awaitReplacement(int number) {
        await(() -> alive.containsKey(numbered.get(number)), "a replacement for executor " + number);
    }

    private void await(BooleanSupplier condition, String what) {
        if (!waitUpTo(PATIENCE_SECONDS, condition)) {
            throw new IllegalStateException("waited " + PATIENCE_SECONDS + " s in vain for " + what);
        }
    }

    private boolean waitUpTo(long seconds, BooleanSupplier condition) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
        try {
            while (!condition.getAsBoolean() && System.nanoTime() < deadline) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
        return condition.getAsBoolean();
    }
}
