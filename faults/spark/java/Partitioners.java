package restage.spark;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import org.apache.spark.Partition;
import org.apache.spark.RangePartitioner;
import org.apache.spark.rdd.PartitionCoalescer;
import org.apache.spark.rdd.PartitionGroup;
import org.apache.spark.rdd.RDD;
import scala.Option;
import scala.Tuple2;
import scala.math.Ordering;
import scala.math.Ordering$;
import scala.reflect.ClassTag;

/** The two places where Spark's partitions depend on data or locality, held to the counts in restage's plan. */
final class Partitioners {
    private Partitioners() {}

    static Ordering<Object> keyOrder() {
        return Ordering$.MODULE$.comparatorToOrdering((Comparator<Object> & Serializable) Values::compare);
    }

    /** Spark's sampled ranges, but few distinct keys leave partitions empty and not out. */
    static final class Ranges extends RangePartitioner<Object, Object> {
        private static final long serialVersionUID = 1;
        private final int count;
        private final int sort;

        Ranges(int count, int sort, RDD<Tuple2<Object, Object>> input, boolean ascending) {
            super(count, input, ascending, keyOrder(), ClassTag.Any());
            this.count = count;
            this.sort = count > 1 ? sort : -1;
        }

        @Override
        public int numPartitions() {
            return count;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Ranges ranges && sort == ranges.sort && super.equals(other);
        }

        @Override
        public int hashCode() {
            return sort;
        }
    }

    /** What Spark's coalesce does when its input prefers no place. */
    record ContiguousRuns() implements PartitionCoalescer, Serializable {
        @Override
        public PartitionGroup[] coalesce(int most, RDD<?> parent) {
            Partition[] inputs = parent.partitions();
            PartitionGroup[] groups = new PartitionGroup[Math.min(most, inputs.length)];
            Arrays.setAll(groups, i -> new PartitionGroup(Option.empty()));
            for (int i = 0; i < groups.length; i++) {
                long end = (i + 1L) * inputs.length / groups.length;
                for (long input = (long) i * inputs.length / groups.length; input < end; input++) {
                    groups[i].partitions().$plus$eq(inputs[(int) input]);
                }
            }
            return groups;
        }
    }
}
