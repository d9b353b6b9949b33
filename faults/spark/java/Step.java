package restage.spark;

import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.spark.Partition;
import org.apache.spark.Partitioner;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.RDD;
import scala.Enumeration;
import scala.Option;
import scala.Tuple2;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag;

/** mapPartitionsWithIndex, with what the public API cannot say: that it is indeterminate, and where it should run. */
final class Step extends RDD<Tuple2<Object, Object>> {
    private static final long serialVersionUID = 1;

    interface Work extends Serializable {
        Iterator<Tuple2<Object, Object>> apply(int partition, Iterator<Tuple2<Object, Object>> records);
    }

    private final Work work;
    private final transient Option<Partitioner> partitioner;
    private transient IntFunction<List<String>> placement = partition -> List.of();
    private boolean indeterminate;

    Step(JavaPairRDD<Object, Object> parent, boolean keepsPartitioner, Work work) {
        super(parent.rdd(), parent.classTag());
        this.work = work;
        partitioner = keepsPartitioner ? parent.rdd().partitioner() : Option.empty();
    }

    Step placedBy(IntFunction<List<String>> locations) {
        placement = locations;
        return this;
    }

    Step indeterminateIf(boolean declared) {
        indeterminate = declared;
        return this;
    }

    JavaPairRDD<Object, Object> pairs() {
        return JavaPairRDD.fromRDD(this, ClassTag.Any(), ClassTag.Any());
    }

    private RDD<Tuple2<Object, Object>> parent() {
        return firstParent(elementClassTag());
    }

    @Override
    public Partition[] getPartitions() {
        return parent().partitions();
    }

    @Override
    public scala.collection.Iterator<Tuple2<Object, Object>> compute(Partition split, TaskContext task) {
        return Scala.toScala(
            work.apply(split.index(), Scala.toJava(parent().iterator(split, task))));
    }

    @Override
    public Option<Partitioner> partitioner() {
        return partitioner;
    }

    @Override
    public Seq<String> getPreferredLocations(Partition split) {
        return Scala.toScala(placement.apply(split.index()));
    }

    @Override
    public Enumeration.Value getOutputDeterministicLevel() {
        return indeterminate ? DeterministicLevel.INDETERMINATE() : super.getOutputDeterministicLevel();
    }
}
