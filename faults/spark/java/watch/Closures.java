package restage.spark;

import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.rdd.MapPartitionsRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Looks inside the functions that Spark sends with a task. They alone say what it is for, and what its rows hold. */
record Closures(List<Object> lambdas, List<Object> captured) {
    private static final int DEEPEST = 6;

    static Closures in(Object function) {
        Closures found = new Closures(new ArrayList<>(), new ArrayList<>());
        found.visit(function, 0);
        return found;
    }

    static Closures ofRdd(RDD<?> rdd) {
        return in(rdd instanceof MapPartitionsRDD ? Fields.get(rdd, "f") : null);
    }

    private void visit(Object value, int depth) {
        if (value == null || depth > DEEPEST) {
            return;
        }
        if (!value.getClass().isSynthetic()) {
            captured.add(value);
            return;
        }
        lambdas.add(value);
        for (Field field : Fields.of(value.getClass())) {
            visit(Fields.get(value, field), depth + 1);
        }
    }

    /** Where each was written, such as "org/apache/spark/rdd/RDD.$anonfun$count$1", a line each. */
    String origins() {
        return lambdas.stream().map(Closures::originOf).collect(Collectors.joining("\n"));
    }

    private static String originOf(Object lambda) {
        try {
            Method describe = lambda.getClass().getDeclaredMethod("writeReplace");
            describe.setAccessible(true);
            SerializedLambda described = (SerializedLambda) describe.invoke(lambda);
            return described.getImplClass() + "." + described.getImplMethodName();
        } catch (ReflectiveOperationException notSerializable) {
            return "";
        }
    }

    /** The first list of columns that they hold, or null. */
    StructType schema() {
        return captured.stream().map(Closures::schemaOf).filter(schema -> schema != null).findFirst().orElse(null);
    }

    static StructType schemaOf(Object value) {
        if (!(value instanceof scala.collection.Seq<?> items) || items.isEmpty() ||
            !(items.head() instanceof Attribute)) {
            return null;
        }
        StructField[] fields = Scala.toJava(items).stream().map(Attribute.class::cast)
            .map(column -> new StructField(column.name(), column.dataType(), true, column.metadata()))
            .toArray(StructField[]::new);
        return new StructType(fields);
    }
}
