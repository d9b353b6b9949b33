package restage.spark;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** Reads and writes Spark's private fields, where it offers no other way in. */
final class Fields {
    private Fields() {}

    /** The instance fields of a class and its ancestors, leaving out those that the JDK keeps closed. */
    static List<Field> of(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
                    fields.add(field);
                }
            }
        }
        return fields;
    }

    static Object get(Object owner, String name) {
        return get(owner, named(owner, name));
    }

    static void set(Object owner, String name, Object value) {
        set(owner, named(owner, name), value);
    }

    static Object get(Object owner, Field field) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException failure) {
            throw new IllegalStateException(failure);
        }
    }

    static void set(Object owner, Field field, Object value) {
        try {
            field.set(owner, value);
        } catch (IllegalAccessException failure) {
            throw new IllegalStateException(failure);
        }
    }

    /** Scala puts the class's name before that of a private field which an inner class uses. */
    private static Field named(Object owner, String name) {
        return of(owner.getClass())
            .stream()
            .filter(field -> field.getName().equals(name) || field.getName().endsWith("$$" + name))
            .findFirst()
            .orElseThrow(() -> new IllegalStateException("this Spark's " + owner.getClass() + " has no " + name));
    }
}
