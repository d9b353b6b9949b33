// Spark's side of workloads/ (as RDD and as SQL) and of shapes/ (as RDD).
// Usage: Peers FOLDER SCALE NAME...   Prints "name peer seconds result" for each.
import org.apache.spark.sql.SparkSession

object Peers {
  // The best of three, or of as many as start within ten seconds, after a small run to warm up.
  def best(name: String, peer: String, scale: Double, job: Double => Long): Unit = {
    job(scale / 20)
    var times = List.empty[Double]
    var result = 0L
    while (times.size < 3 && times.sum < 10) {
      val start = System.nanoTime
      result = job(scale)
      times ::= (System.nanoTime - start) / 1e9
    }
    println(s"$name $peer ${times.min} $result")
  }

  def main(args: Array[String]): Unit = {
    val spark = SparkSession.builder().master("local[2]").config("spark.ui.enabled", "false")
      .config("spark.driver.host", "127.0.0.1").config("spark.sql.shuffle.partitions", "8")
      .config("spark.local.dir", args(0))
      .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer").getOrCreate()
    val sc = spark.sparkContext
    sc.setLogLevel("ERROR")
    val log = s"${args(0)}/app.log"
    val gzip = s"${args(0)}/gzip"
    def ids(count: Double, partitions: Int) = sc.range(0, math.round(count), 1, partitions)
    def range(count: Double, partitions: Int) = s"range(0, ${math.round(count)}, 1, $partitions)"
    def sql(query: String): Long = spark.sql(query).collect()(0).getLong(0)

    val jobs = Seq[(String, String, Double => Long)](
      ("words", "rdd", s => ids(1e8 * s, 1000).map(v => ("w" + (v / 100000 * 997 + v * 7919 % 5000) % 1000000, 1L))
        .reduceByKey(_ + _, 8).count()),
      ("words", "sql", s => sql("select count(*) from (select concat('w', (id div 100000 * 997 + id * 7919 % 5000) " +
        s"% 1000000) k, sum(1) c from ${range(1e8 * s, 1000)} group by 1) where c > 0")),
      ("logs", "rdd", _ => sc.textFile(log, 32).filter(_.contains("ERROR")).map(l => (l.substring(0, l.indexOf(',')), 1L))
        .reduceByKey(_ + _, 8).mapValues(_ * 2).sortByKey(true, 2).collect().length.toLong),
      ("logs", "sql", _ => spark.sql(s"select split_part(value, ',', 1) k, sum(1) * 2 from text.`$log` " +
        "where contains(value, 'ERROR') group by 1 order by 1").collect().length.toLong),
      ("group", "rdd", s => ids(2e7 * s, 16).map(v => (v * 7919 % 1000003, v)).groupByKey(8)
        .mapValues(_.size.toLong).values.reduce(_ + _)),
      ("group", "sql", s => sql("select sum(size(l)) from (select id * 7919 % 1000003 k, collect_list(id) l " +
        s"from ${range(2e7 * s, 16)} group by 1)")),
      ("sort", "rdd", s => ids(2e7 * s, 16).map(v => (v * 2654435761L % 4294967311L, v)).sortByKey(true, 8).count()),
      ("sort", "sql", s => {
        spark.sql(s"select id * 2654435761 % 4294967311 k, id from ${range(2e7 * s, 16)} order by 1")
          .write.format("noop").mode("overwrite").save()
        math.round(2e7 * s)
      }),
      ("join", "rdd", s => ids(1e7 * s, 8).map(v => (v * 7919 % 10000019, v))
        .join(ids(1e7 * s, 8).map(v => (v * 104729 % 10000019, v)), 8).map(r => r._2._1 + r._2._2).fold(0L)(_ + _)),
      ("join", "sql", s => sql(s"select sum(a.id + b.id) from ${range(1e7 * s, 8)} a join ${range(1e7 * s, 8)} b " +
        "on a.id * 7919 % 10000019 = b.id * 104729 % 10000019")),

      ("tuple-keys", "rdd", s => ids(1e7 * s, 8).map(v => ((v % 1000, (v * 7919 % 101).toString), 1L))
        .reduceByKey(_ + _, 8).count()),
      ("long-strings", "rdd", s => ids(2e6 * s, 8).map(v =>
        ("https://shop.example.org/catalogue/garden/furniture/benches/item.html?" + v * 2654435761L % 4294967311L +
          "&source=newsletter&campaign=spring", v)).sortByKey(true, 8).count()),
      ("tuple-accumulators", "rdd", s => ids(2e7 * s, 8).map(v => (v * 7919 % 100003, v))
        .aggregateByKey((0L, 0L), 8)((acc, v) => (acc._1 + v, acc._2 + 1), (a, b) => (a._1 + b._1, a._2 + b._2))
        .map(r => r._2._1 / r._2._2).reduce(_ + _)),
      ("custom-with", "rdd", s => ids(3e7 * s, 8).map(v => (v * 7919 % 10007, v))
        .reduceByKey((a, b) => (a + b) % 1000000007, 8).values.reduce(_ + _)),
      ("skewed-with", "rdd", s => ids(3e7 * s, 8).map(v => (if (v % 10 == 0) v * 7919 % 10007 else 0L, v))
        .reduceByKey((a, b) => (a + b) % 1000000007, 8).values.reduce(_ + _)),
      ("skewed-join", "rdd", s => ids(5e6 * s, 8).map(v => (if (v % 2 == 0) v * 7919 % 100000 else 0L, v))
        .join(ids(5e6 * s, 8).filter(_ < 100000).map(v => (v, v)), 8).map(r => r._2._1 + r._2._2).reduce(_ + _)),
      ("outer-join", "rdd", s => ids(2e6 * s, 8).map(v => ("user" + v * 7919 % 3000017, v))
        .fullOuterJoin(ids(2e6 * s, 8).map(v => ("user" + v * 104729 % 3000017, v)), 8)
        .map(r => r._2._1.getOrElse(1L) + r._2._2.getOrElse(2L)).reduce(_ + _)),
      ("list-accumulators", "rdd", s => ids(3e6 * s, 8).map(v => (v * 7919 % 10007, v))
        .combineByKey[Array[Long]]((v: Long) => Array(v), (acc: Array[Long], v: Long) => acc :+ v,
          (a: Array[Long], b: Array[Long]) => a ++ b, 8).map(_._2.length.toLong).reduce(_ + _)),
      ("hot-key-list", "rdd", s => ids(8e6 * s, 8).map(v => (if (v % 10 == 0) v * 7919 % 10007 else 0L, v))
        .aggregateByKey((0L, Vector.empty[Long]), 8)((acc, v) => (acc._1 + 1, if (v % 4 == 0) acc._2 :+ v else acc._2),
          (a, b) => (a._1 + b._1, a._2 ++ b._2)).map(r => r._2._1 + r._2._2.size).reduce(_ + _)),
      ("hot-key-latest", "rdd", s => ids(2e7 * s, 8).map(v => (v % 2, (v, "event" + v % 1000)))
        .reduceByKey((a, b) => if (a._1 > b._1) a else b, 8).map(r => r._2._1 + r._2._2.length).reduce(_ + _)),
      ("gzip", "rdd", _ => sc.textFile(gzip, 4).flatMap(_.split(" ")).map((_, 1L)).reduceByKey(_ + _, 8).count()))

    for ((name, peer, job) <- jobs if args.drop(2).contains(name)) best(name, peer, args(1).toDouble, job)
    spark.stop()
  }
}
