import java.io.FileWriter;
import java.io.Writer;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** Deals orders into shards: at random, by their ids, or by their ids while it appends to a file. */
public final class ShardedOrders {
    private ShardedOrders() {}

    record Order(int id, String customer) implements java.io.Serializable {}

    public static void main(String[] arguments) {
        String folder = arguments[0];
        String manner = arguments[1];
        // Without the defaults it gets none of spark-submit's settings.
        SparkConf conf = new SparkConf(false).setAppName("shards").setMaster(arguments[2]);
        try (JavaSparkContext context = new JavaSparkContext(conf)) {
            List<Order> all = IntStream.range(0, 2000).mapToObj(id -> new Order(id, "c" + id % 70)).toList();
            JavaRDD<Order> orders = context.parallelize(all, 4).map(order -> {
                if (manner.equals("logged") && order.id() == 0) {
                    try (Writer log = new FileWriter(folder + ".log", true)) {
                        log.write("first order\n");
                    }
                }
                return order;
            });
            orders.mapToPair(order -> new Tuple2<>(manner.equals("random") ? ThreadLocalRandom.current().nextInt(6) : order.id(), order))
                .partitionBy(new HashPartitioner(6)).values().saveAsTextFile(folder);
        }
    }
}
