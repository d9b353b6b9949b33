package restage.spark;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/**
 * Counts how often each hash occurs, in fixed memory. When it is full it goes up a level, and keeps only the lower
 * half of the hashes, so two samples hold the same values as far as the higher of their levels reaches.
 */
final class Sample {
    private static final int BITS = 53; // as scenarios/runner/spark/verify/table.h

    private final int limit;
    private long[] keys = new long[16];
    private long[] counts = new long[16];
    private int size;
    private int level;

    Sample(int limit) {
        this.limit = limit;
    }

    void add(long hash) {
        add(hash >>> Long.SIZE - BITS, 1);
        if (size > limit) {
            level++;
            rebuild(keys.length);
        } else if (2 * size > keys.length) {
            rebuild(2 * keys.length);
        }
    }

    private void add(long key, long count) {
        if (key >>> BITS - level != 0) {
            return;
        }
        int slot = (int) key & keys.length - 1;
        while (counts[slot] != 0 && keys[slot] != key) {
            slot = slot + 1 & keys.length - 1;
        }
        size += counts[slot] == 0 ? 1 : 0;
        keys[slot] = key;
        counts[slot] += count;
    }

    private void rebuild(int slots) {
        long[] oldKeys = keys;
        long[] oldCounts = counts;
        keys = new long[slots];
        counts = new long[slots];
        size = 0;
        for (int i = 0; i < oldKeys.length; i++) {
            if (oldCounts[i] != 0) {
                add(oldKeys[i], oldCounts[i]);
            }
        }
    }

    void describe(ObjectNode column) {
        ArrayNode pairs = column.put("level", level).putArray("sample");
        for (int i = 0; i < keys.length; i++) {
            if (counts[i] != 0) {
                pairs.add(keys[i]).add(counts[i]);
            }
        }
    }
}
