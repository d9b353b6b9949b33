package restage.seat;

import java.util.ArrayList;
import java.util.List;
import scala.collection.immutable.$colon$colon;
import scala.collection.immutable.Nil$;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;

/** Scala's lists, made and read in the one way that every Scala from 2.11 on has. */
final class Lists {
    static final ClassTag<Object> ANY = ClassTag$.MODULE$.Any();

    private Lists() {}

    @SuppressWarnings("unchecked")
    static <T> scala.collection.immutable.List<T> of() {
        return (scala.collection.immutable.List<T>) (Object) Nil$.MODULE$;
    }

    static <T> scala.collection.immutable.List<T> toScala(List<? extends T> items) {
        scala.collection.immutable.List<T> list = of();
        for (int i = items.size() - 1; i >= 0; i--) {
            list = new $colon$colon<>(items.get(i), list);
        }
        return list;
    }

    static <T> List<T> toJava(scala.collection.Iterable<T> items) {
        List<T> list = new ArrayList<>();
        for (scala.collection.Iterator<T> rest = items.iterator(); rest.hasNext();) {
            list.add(rest.next());
        }
        return list;
    }
}
