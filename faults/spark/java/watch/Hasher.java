package restage.spark;

import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import org.apache.hadoop.io.BinaryComparable;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Product;

/**
 * Hashes one value by its content. A collection's hash is the sum of its items', so their order does not count, and
 * floating-point numbers are rounded to nine digits.
 */
final class Hasher {
    static final long NULL = Digest.mix(Long.MIN_VALUE + 1);
    private static final int DROPPED_BITS = 22;
    /** Objects may refer to each other in circles. */
    private static final int DEEPEST = 12;
    private static final int MOST_OBJECTS = 1 << 20;

    /** The sum of the numbers in the last value. */
    double number;
    private int objects;

    long hash(Object value) {
        number = 0;
        objects = 0;
        return of(value, 0);
    }

    static long ofDouble(double value) {
        return Digest.mix(Double.doubleToLongBits(value + 0.0) + (1L << DROPPED_BITS - 1) >> DROPPED_BITS);
    }

    static long ofText(UTF8String text) {
        return XXH64.hashUTF8String(text, 0);
    }

    private static long ofBytes(byte[] bytes, int length) {
        return XXH64.hashUnsafeBytes(bytes, Platform.BYTE_ARRAY_OFFSET, length, 0);
    }

    /** A value of Spark SQL's as plain lists and arrays. */
    static Object plain(SpecializedGetters holder, int position, DataType type) {
        if (holder.isNullAt(position)) {
            return null;
        }
        if (type instanceof UserDefinedType<?> own) {
            return plain(holder, position, own.sqlType());
        }
        Object value = holder.get(position, type);
        if (type instanceof StructType struct) {
            Object[] fields = new Object[struct.size()];
            Arrays.setAll(fields, i -> plain((InternalRow) value, i, struct.fields()[i].dataType()));
            return fields;
        }
        if (type instanceof ArrayType array) {
            Object[] items = new Object[((ArrayData) value).numElements()];
            Arrays.setAll(items, i -> plain((ArrayData) value, i, array.elementType()));
            return Arrays.asList(items);
        }
        if (type instanceof MapType map) {
            MapData entries = (MapData) value;
            Object[] pairs = new Object[entries.numElements()];
            Arrays.setAll(pairs, i -> new Object[] {plain(entries.keyArray(), i, map.keyType()),
                                                    plain(entries.valueArray(), i, map.valueType())});
            return Arrays.asList(pairs);
        }
        return value instanceof Decimal decimal ? decimal.toJavaBigDecimal() : value;
    }

    /** The fields of a tuple, a record or an object of the application's; null for anything else. */
    static Object[] fieldsOf(Object value) {
        if (value instanceof Object[] tuple) {
            return tuple;
        }
        if (value instanceof Pickles.Instance instance) {
            return instance.parts();
        }
        if (value instanceof Row row) {
            return Scala.toJava(row.toSeq()).toArray();
        }
        if (value == null || value instanceof Collection || value instanceof Map || value instanceof Enum ||
            value instanceof scala.collection.Iterable || value instanceof Number) {
            return null;
        }
        if (value instanceof Product product && product.productArity() > 0) {
            Object[] fields = new Object[product.productArity()];
            Arrays.setAll(fields, product::productElement);
            return fields;
        }
        Class<?> type = value.getClass();
        if (type.isArray() || type.getModule().isNamed() || value instanceof UTF8String ||
            value instanceof BinaryComparable || value instanceof UnsafeRow || value instanceof Product) {
            return null;
        }
        return Fields.of(type).stream().filter(field -> !Modifier.isTransient(field.getModifiers()))
            .map(field -> Fields.get(value, field)).toArray();
    }

    private long of(Object value, int depth) {
        if (value == null || depth > DEEPEST || ++objects > MOST_OBJECTS) {
            return NULL;
        }
        if (value instanceof Number amount) {
            number += amount.doubleValue();
            return value instanceof Double || value instanceof Float ? ofDouble(amount.doubleValue())
                : value instanceof Long || value instanceof Integer  ? Digest.mix(amount.longValue())
                                                                     : ofString(value.toString());
        }
        if (value instanceof String text) {
            return ofString(text);
        }
        Object[] fields = fieldsOf(value);
        if (fields != null) {
            long hash = 0;
            for (Object field : fields) {
                hash = Digest.mix(hash + of(field, depth + 1));
            }
            return hash;
        }
        return ofCollection(value, depth + 1);
    }

    private long ofCollection(Object value, int depth) {
        long hash = 0;
        if (value instanceof Collection<?> items) {
            for (Object item : items) {
                hash += Digest.mix(of(item, depth));
            }
        } else if (value instanceof Map<?, ?> map) {
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                hash += of(new Object[] {entry.getKey(), entry.getValue()}, depth);
            }
        } else if (value instanceof scala.collection.Seq || value instanceof scala.collection.Set ||
                   value instanceof scala.collection.Map) { // other iterables may allow only one look
            hash = ofCollection(Scala.toJava((scala.collection.Iterable<?>) value), depth);
        } else if (value.getClass().isArray() && !(value instanceof byte[])) {
            for (int i = 0; i < Array.getLength(value); i++) {
                hash = Digest.mix(hash + of(Array.get(value, i), depth));
            }
        } else {
            hash = ofScalar(value);
        }
        return hash;
    }

    private static long ofScalar(Object value) {
        if (value instanceof UTF8String text) {
            return ofText(text);
        }
        if (value instanceof byte[] bytes) {
            return ofBytes(bytes, bytes.length);
        }
        if (value instanceof BinaryComparable text) {
            return ofBytes(text.getBytes(), text.getLength());
        }
        if (value instanceof UnsafeRow row) {
            return XXH64.hashUnsafeBytes(row.getBaseObject(), row.getBaseOffset(), row.getSizeInBytes(), 0);
        }
        return value instanceof scala.collection.Iterable ? NULL : ofString(value.toString());
    }

    private static long ofString(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        return ofBytes(bytes, bytes.length);
    }
}
