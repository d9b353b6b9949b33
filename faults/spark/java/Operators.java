package restage.spark;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.HashPartitioner;
import org.apache.spark.Partitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.sql.types.DataType;
import restage.spark.Draws.Purpose;
import scala.Option;
import scala.Tuple2;
import scala.math.Ordering;
import scala.reflect.ClassTag;

/** One dataset of the plan, as the RDD that a Scala program would write. Spark decides what is shuffled. */
record Operators(JavaSparkContext context, Path folder, JsonNode dataset, List<JavaPairRDD<Object, Object>> inputs,
                 Draws.Seed seed) {
    JavaPairRDD<Object, Object> build() {
        String operator = dataset.get("operator").asText();
        return switch (operator) {
            case "range" -> context.sc().range(0, dataset.get("range").asLong(), 1, partitions()).toJavaRDD()
                .mapToPair(value -> new Tuple2<>(null, value));
            case "parallelize" -> parallelize();
            case "textFile" -> textFile();
            case "map", "mapValues" -> map();
            case "filter" -> filter();
            case "flatMap", "mapPartitions" -> explode(operator.equals("mapPartitions"));
            case "union" -> pairs(context.sc().union(rdds(inputs), input().classTag()));
            case "coalesce", "repartition" -> dataset.get("shuffles").isEmpty() ? coalesce()
                                                                                : input().repartition(partitions());
            case "partitionBy" -> serialized(input().partitionBy(partitioner()));
            case "reduceByKey", "foldByKey", "aggregateByKey", "combineByKey" -> serialized(combineByKey());
            case "groupByKey" -> groupByKey();
            case "distinct" -> input().distinct(partitions());
            case "sortByKey" -> serialized(sortByKey());
            case "cogroup" -> cogroup().mapValues(sides -> new Tuple2<>(Values.listOf(sides._1()),
                                                                        Values.listOf(sides._2())));
            case "join" -> join(false, false);
            case "leftOuterJoin" -> join(true, false);
            case "rightOuterJoin" -> join(false, true);
            case "fullOuterJoin" -> join(true, true);
            default -> throw new IllegalStateException("unknown operator " + operator);
        };
    }

    private JavaPairRDD<Object, Object> input() {
        return inputs.get(0);
    }

    private int partitions() {
        return dataset.get("partitions").asInt();
    }

    private Formula formula(String name) {
        return Formula.of(dataset.get(name));
    }

    private Partitioner partitioner() {
        if (dataset.get("partitionsGiven").asBoolean()) {
            return new HashPartitioner(partitions());
        }
        List<RDD<?>> others = inputs.stream().skip(1).<RDD<?>>map(JavaPairRDD::rdd).toList();
        return Partitioner.defaultPartitioner(input().rdd(), Scala.toScala(others));
    }

    private static scala.collection.immutable.List<RDD<Tuple2<Object, Object>>> rdds(
        List<JavaPairRDD<Object, Object>> pairs) {
        return Scala.toScala(pairs.stream().map(JavaPairRDD::rdd).toList());
    }

    private static JavaPairRDD<Object, Object> pairs(RDD<Tuple2<Object, Object>> rdd) {
        return JavaPairRDD.fromRDD(rdd, ClassTag.Any(), ClassTag.Any());
    }

    /**
     * Spark shuffles numbers and strings with Kryo, but only if the compiler told it the types. It matters here
     * because Kryo and Java serialization fail differently on damaged files.
     */
    private <V> JavaPairRDD<Object, V> serialized(JavaPairRDD<Object, V> result) {
        if (dataset.get("shufflesScalars").asBoolean() && result.rdd() instanceof ShuffledRDD<?, ?, ?> shuffled) {
            shuffled.setSerializer(new KryoSerializer(context.getConf()));
        }
        return result;
    }

    private JavaPairRDD<Object, Object> step(Step.Work work) {
        return new Step(input(), dataset.get("keepsPartitioner").asBoolean(), work).pairs();
    }

    private static <A, B> Iterator<B> flatMap(Iterator<A> items, Function<A, List<B>> expand) {
        return Scala.toJava(
            Scala.toScala(items).flatMap(item -> Scala.toScala(expand.apply(item))));
    }

    private JavaPairRDD<Object, Object> parallelize() {
        DataType keyType = Values.typeOf(dataset.get("keyType"));
        DataType valueType = Values.typeOf(dataset.get("valueType"));
        List<Tuple2<Object, Object>> records = new ArrayList<>();
        for (JsonNode record : dataset.get("records")) {
            records.add(new Tuple2<>(Values.fromJson(record.get(0), keyType),
                                     Values.fromJson(record.get(1), valueType)));
        }
        return context.parallelizePairs(records, partitions());
    }

    private JavaPairRDD<Object, Object> textFile() {
        String file = dataset.get("file").asText();
        long[] offsets = Values.listOf(dataset.get("offsets")).stream().mapToLong(JsonNode::asLong).toArray();
        context.addFile(folder.resolve(file).toUri().toString());
        Step.Work read = (partition, none) -> new TextLines(file, offsets[partition], offsets[partition + 1]);
        return new Step(context.parallelizePairs(List.of(), partitions()), false, read).pairs();
    }

    private JavaPairRDD<Object, Object> map() {
        Formula key = formula("key");
        Formula value = formula("value");
        Draws.Seed draws = seed;
        return step((partition, records) -> {
            Draws forKey = draws.open(Purpose.KEY, partition);
            Draws forValue = draws.open(Purpose.VALUE, partition);
            return flatMap(records, old -> List.of(new Tuple2<>(
                key == null ? old._1() : key.evaluate(forKey, old._1(), old._2()),
                value == null ? old._2() : value.evaluate(forValue, old._1(), old._2()))));
        });
    }

    private JavaPairRDD<Object, Object> filter() {
        Formula where = formula("where");
        Draws.Seed draws = seed;
        return step((partition, records) -> {
            Draws random = draws.open(Purpose.SELECTION, partition);
            return flatMap(records, record -> Boolean.TRUE.equals(where.evaluate(random, record._1(), record._2()))
                ? List.of(record) : List.of());
        });
    }

    private JavaPairRDD<Object, Object> explode(boolean wholePartition) {
        Formula explode = formula("explode");
        Formula key = formula("key");
        Formula value = formula("value");
        Draws.Seed draws = seed;
        return step((partition, records) -> {
            Draws forItems = draws.open(Purpose.SELECTION, partition);
            Draws forKey = draws.open(Purpose.KEY, partition);
            Draws forValue = draws.open(Purpose.VALUE, partition);
            // The last variable is the item.
            Iterator<Object[]> scopes = wholePartition
                ? Collections.singleton(new Object[] {Values.listOf(() -> records), null}).iterator()
                : flatMap(records, record -> Collections.singletonList(new Object[] {record._1(), record._2(), null}));
            return flatMap(scopes, variables -> {
                List<?> items = (List<?>) explode.evaluate(forItems, variables);
                List<Tuple2<Object, Object>> made = new ArrayList<>();
                for (Object item : items == null ? List.of() : items) {
                    variables[variables.length - 1] = item;
                    made.add(new Tuple2<>(key.evaluate(forKey, variables), value.evaluate(forValue, variables)));
                }
                return made;
            });
        });
    }

    private JavaPairRDD<Object, Object> coalesce() {
        return pairs(
            input().rdd().coalesce(partitions(), false, Option.apply(new Partitioners.ContiguousRuns()), null));
    }

    private JavaPairRDD<Object, Object> combineByKey() {
        Formula create = formula("create");
        Formula seq = formula("seq");
        Formula with = formula("with");
        Draws random = seed.open(Purpose.COMBINING, Draws.PARTITION_OF_TASK);
        return input().combineByKey(value -> create.evaluate(random, value),
                                    (sum, value) -> seq.evaluate(random, sum, value),
                                    (left, right) -> with.evaluate(random, left, right), partitioner(),
                                    dataset.get("mapSideCombine").asBoolean(), null);
    }

    /** As Spark writes it, but into plain lists. */
    private JavaPairRDD<Object, Object> groupByKey() {
        JavaPairRDD<Object, List<Object>> groups = input().combineByKey(
            value -> append(new ArrayList<>(), Collections.singletonList(value)),
            (group, value) -> append(group, Collections.singletonList(value)), Operators::append, partitioner(), false,
            null);
        return serialized(groups).mapValues(group -> group);
    }

    private static List<Object> append(List<Object> group, List<Object> values) {
        group.addAll(values);
        return group;
    }

    /** Runs the sampling job, as sortByKey does when it is declared. */
    private JavaPairRDD<Object, Object> sortByKey() {
        boolean ascending = !dataset.get("descending").asBoolean();
        Partitioner ranges = new Partitioners.Ranges(partitions(), seed.dataset(), input().rdd(), ascending);
        Ordering<Object> order = ascending ? Partitioners.keyOrder() : Partitioners.keyOrder().reverse();
        ClassTag<Object> any = ClassTag.Any();
        return pairs(
            new ShuffledRDD<Object, Object, Object>(input().rdd(), ranges, any, any, any).setKeyOrdering(order));
    }

    private JavaPairRDD<Object, Tuple2<Iterable<Object>, Iterable<Object>>> cogroup() {
        return input().cogroup(inputs.get(1), partitioner());
    }

    /** As Spark's joins are written, but a missing side is null: an Option cannot tell it from a null value. */
    private JavaPairRDD<Object, Object> join(boolean keepsLeft, boolean keepsRight) {
        return cogroup().flatMapValues(sides -> {
            List<Object> rights = orNull(sides._2(), keepsLeft);
            return flatMap(orNull(sides._1(), keepsRight).iterator(),
                           left -> rights.stream().<Object>map(right -> new Tuple2<>(left, right)).toList());
        });
    }

    private static List<Object> orNull(Iterable<Object> side, boolean optional) {
        return optional && !side.iterator().hasNext() ? Collections.singletonList(null) : Values.listOf(side);
    }
}
