package restage.spark;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Product;

/**
 * Keys and values as a Scala program would hold them, so that Spark hashes them as it would there: Long, Double,
 * String, Boolean, Scala's tuples, and a List for an array.
 */
final class Values {
    private Values() {}

    /** A scalar's name, {"array": TYPE}, or a list of a tuple's types. */
    static DataType typeOf(JsonNode type) {
        if (type.isObject()) {
            return DataTypes.createArrayType(typeOf(type.get("array")));
        }
        if (type.isArray()) {
            StructType fields = new StructType();
            for (JsonNode field : type) {
                fields = fields.add("_" + (fields.size() + 1), typeOf(field));
            }
            return fields;
        }
        return switch (type.asText()) {
            case "bool" -> DataTypes.BooleanType;
            case "int" -> DataTypes.LongType;
            case "double" -> DataTypes.DoubleType;
            case "string" -> DataTypes.StringType;
            default -> DataTypes.NullType;
        };
    }

    static Object fromJson(JsonNode value, DataType type) {
        if (value.isNull()) {
            return null;
        }
        if (value.isArray()) {
            Object[] items = new Object[value.size()];
            Arrays.setAll(items, i -> fromJson(value.get(i), itemType(type, i)));
            return listOrTuple(items, type);
        }
        if (type == DataTypes.DoubleType) {
            return Double.valueOf(value.asText());
        }
        return value.isNumber() ? value.asLong() : value.isBoolean() ? (Object) value.asBoolean() : value.asText();
    }

    static Object toCatalyst(Object value) {
        if (value instanceof String text) {
            return UTF8String.fromString(text);
        }
        if (!isNested(value)) {
            return value;
        }
        Object[] items = itemsOf(value).stream().map(Values::toCatalyst).toArray();
        return value instanceof List ? new GenericArrayData(items) : new GenericInternalRow(items);
    }

    static Object fromCatalyst(Object value, DataType type) {
        Object[] items;
        if (value instanceof InternalRow row) {
            items = new Object[row.numFields()];
            Arrays.setAll(items, i -> row.isNullAt(i) ? null : row.get(i, itemType(type, i)));
        } else if (value instanceof ArrayData array) {
            items = new Object[array.numElements()];
            Arrays.setAll(items, i -> array.isNullAt(i) ? null : array.get(i, itemType(type, i)));
        } else {
            return value instanceof UTF8String ? value.toString() : value;
        }
        Arrays.setAll(items, i -> fromCatalyst(items[i], itemType(type, i)));
        return listOrTuple(items, type);
    }

    /** With tuples as lists, for JSON. */
    static Object plain(Object value) {
        return isNested(value) ? itemsOf(value).stream().map(Values::plain).toList() : value;
    }

    /** As Spark SQL casts it to a string. */
    static String format(Object value) {
        if (!isNested(value)) {
            return String.valueOf(value);
        }
        String items = itemsOf(value).stream().map(Values::format).collect(Collectors.joining(", "));
        return value instanceof List ? "[" + items + "]" : "{" + items + "}";
    }

    /** Nulls come first. */
    @SuppressWarnings("unchecked")
    static int compare(Object left, Object right) {
        if (left == null || right == null) {
            return Boolean.compare(left != null, right != null);
        }
        return isNested(left) ? Arrays.compare(itemsOf(left).toArray(), itemsOf(right).toArray(), Values::compare)
                              : ((Comparable<Object>) left).compareTo(right);
    }

    static <T> List<T> listOf(Iterable<T> items) {
        List<T> list = new ArrayList<>();
        items.forEach(list::add);
        return list;
    }

    private static boolean isNested(Object value) {
        return value instanceof Product || value instanceof List;
    }

    /** The Lists that Scala 2.12 makes are Products too. */
    private static List<?> itemsOf(Object nested) {
        if (nested instanceof Product tuple && !(nested instanceof List)) {
            Object[] fields = new Object[tuple.productArity()];
            Arrays.setAll(fields, tuple::productElement);
            return Arrays.asList(fields);
        }
        return (List<?>) nested;
    }

    private static DataType itemType(DataType nested, int position) {
        return nested instanceof ArrayType array ? array.elementType()
                                                 : ((StructType) nested).fields()[position].dataType();
    }

    private static Object listOrTuple(Object[] items, DataType type) {
        if (type instanceof ArrayType) {
            return Arrays.asList(items);
        }
        if (items.length == 2) {
            return new scala.Tuple2<>(items[0], items[1]);
        }
        try {
            Class<?>[] parameters = Collections.nCopies(items.length, Object.class).toArray(new Class<?>[0]);
            return Class.forName("scala.Tuple" + items.length).getConstructor(parameters).newInstance(items);
        } catch (ReflectiveOperationException failure) {
            throw new IllegalArgumentException("Scala has no tuple of " + items.length + " fields", failure);
        }
    }
}
