package restage.spark;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import scala.collection.JavaConverters;

/** Converts collections, by the one set of converters that both Scala 2.12 and 2.13 have. */
@SuppressWarnings("deprecation")
public final class Scala {
    private Scala() {}

    public static <T> List<T> toJava(scala.collection.Iterable<T> items) {
        List<T> list = new ArrayList<>();
        toJava(items.iterator()).forEachRemaining(list::add);
        return list;
    }

    public static <T> Iterator<T> toJava(scala.collection.Iterator<T> items) {
        return JavaConverters.asJavaIterator(items);
    }

    /** A List is a Seq in both releases, though they mean different types by that name. */
    public static <T> scala.collection.immutable.List<T> toScala(List<T> items) {
        return JavaConverters.asScalaBuffer(items).toList();
    }

    public static <T> scala.collection.Iterator<T> toScala(Iterator<T> items) {
        return JavaConverters.asScalaIterator(items);
    }
}
