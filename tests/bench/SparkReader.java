import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.deploy.history.EventLogFileReader;
import org.apache.spark.scheduler.ReplayListenerBus;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Reads a folder of event logs on all cores as the History Server does, but with no listener. Prints the seconds on
 * the clock and of CPU.
 */
public final class SparkReader {
    private SparkReader() {}

    private static void replay(FileSystem files, Path log) {
        try {
            EventLogFileReader reader =
                    EventLogFileReader.apply(files, new org.apache.hadoop.fs.Path(log.toUri())).get();
            ReplayListenerBus bus = new ReplayListenerBus();
            for (FileStatus part : CollectionConverters.asJava(reader.listEventLogFiles())) {
                try (InputStream in = EventLogFileReader.openEventLog(part.getPath(), files)) {
                    bus.replay(in, log.toString(), true, ReplayListenerBus.SELECT_ALL_FILTER());
                }
            }
        } catch (java.io.IOException cause) {
            throw new java.io.UncheckedIOException(cause);
        }
    }

    private static double replayAll(FileSystem files, List<Path> logs) throws InterruptedException {
        AtomicInteger next = new AtomicInteger();
        Thread[] threads = new Thread[Runtime.getRuntime().availableProcessors()];
        long began = System.nanoTime();
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(() -> {
                for (int log = next.getAndIncrement(); log < logs.size(); log = next.getAndIncrement()) {
                    replay(files, logs.get(log));
                }
            });
            threads[i].setUncaughtExceptionHandler((thread, cause) -> {
                cause.printStackTrace();
                System.exit(1);
            });
            threads[i].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        return (System.nanoTime() - began) / 1e9;
    }

    public static void main(String[] arguments) throws Exception {
        FileSystem files = FileSystem.getLocal(new Configuration()).getRawFileSystem();
        try (Stream<Path> listing = Files.list(Path.of(arguments[0]))) {
            List<Path> logs = listing.sorted().toList();
            replayAll(files, logs); // warms the JVM up
            Duration before = ProcessHandle.current().info().totalCpuDuration().orElseThrow();
            double seconds = replayAll(files, logs);
            Duration cpu = ProcessHandle.current().info().totalCpuDuration().orElseThrow().minus(before);
            System.out.println(seconds + " " + cpu.toMillis() / 1e3);
        }
    }
}
