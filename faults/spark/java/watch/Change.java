package restage.spark;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;
import restage.spark.Digest.Block;
import restage.spark.Digest.Column;

/** How two copies of a map output, or of a cache block, differ. */
final class Change {
    /** How far the order of additions may move a sum, as a share of its terms. */
    private static final double ROUNDING = 1e-10;
    /** How far a total may change, as a share of what its parts did, and still count as kept. */
    private static final double KEPT = 1e-6;

    private final BitSet blocks = new BitSet();
    /** Some block has another number of rows. */
    boolean recounted;
    /** Columns with the same values, or the same total, as before, but in other blocks. */
    final Set<String> moved = new LinkedHashSet<>();
    /** Columns with other values. */
    final Set<String> fresh = new LinkedHashSet<>();
    /** Some column that tells rows apart is the same in every block, so the rows stayed put. */
    private boolean anchored;
    private final boolean reordered;

    Change(Digest old, Digest next) {
        reordered = old.order != next.order;
        for (int number = 0; number < old.blockCount(); number++) {
            recounted |= old.block(number).rows != next.block(number).rows;
            if (old.block(number).hash != next.block(number).hash) {
                blocks.set(number);
            }
        }
        Set<String> shuffledDraws = new LinkedHashSet<>();
        Stream.concat(old.columns.stream(), next.columns.stream())
            .map(column -> column.name)
            .distinct()
            .forEach(name -> compare(name, old, next, shuffledDraws));
        (anchored ? fresh : moved).addAll(shuffledDraws);
        anchored |= old.rows <= 1;
    }

    private void compare(String name, Digest old, Digest next, Set<String> shuffledDraws) {
        Column before = old.find(name);
        Column after = next.find(name);
        boolean exact = before == null || after == null || before.exact || after.exact;
        boolean differs = false;
        long hashChange = 0;
        double totalChange = 0;
        double turnover = 0;
        for (int number = 0; number < old.blockCount(); number++) {
            Block was = old.block(number);
            Block is = next.block(number);
            double change = is.sum(after) - was.sum(before);
            boolean rounded = Math.abs(change) <= ROUNDING * was.magnitude(before);
            if (is.hash(after) != was.hash(before) && (exact || !rounded)) {
                differs = true;
                blocks.set(number);
            }
            hashChange += is.hash(after) - was.hash(before);
            totalChange += change;
            turnover += rounded ? 0 : Math.abs(change);
        }
        if (!differs) {
            anchored |= before != null && !before.constant;
        } else if (hashChange == 0 && !exact) {
            shuffledDraws.add(name); // seeded random numbers that fell to other rows are as good as any
        } else {
            (hashChange == 0 || turnover > 0 && Math.abs(totalChange) <= KEPT * turnover ? moved : fresh).add(name);
        }
    }

    boolean touchesContent() {
        return !blocks.isEmpty();
    }

    boolean touchesOrder() {
        return reordered;
    }

    void describe(ObjectNode event) {
        event.put("recounted", recounted).put("anchored", anchored);
        blocks.stream().forEach(event.putArray("blocks")::add);
        moved.forEach(event.putArray("moved")::add);
        fresh.forEach(event.putArray("fresh")::add);
    }
}
