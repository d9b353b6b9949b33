package restage.spark;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;

/**
 * What a task made, whatever its order: for each block, the number of rows and each column's sum of hashes. Numbers
 * are also added up, since a sum of doubles may change in its last digits, and since a total that is merely dealt
 * out differently tells of rows that moved before they were combined. Its size does not depend on the rows.
 */
final class Digest implements Serializable {
    private static final long serialVersionUID = 1;

    static final class Column implements Serializable {
        private static final long serialVersionUID = 1;
        final String name;
        final int index;
        /** It has held something other than a floating-point number or null. */
        boolean exact;
        boolean constant = true;
        private final long salt;
        private transient Long first;
        private transient Sample sample;

        private Column(String name, int index) {
            this.name = name;
            this.index = index;
            salt = mix(name.hashCode());
        }
    }

    static final class Block implements Serializable {
        private static final long serialVersionUID = 1;
        static final Block EMPTY = new Block();
        long rows;
        /** Of whole rows, but for their floating-point numbers. */
        long hash;
        private long[] hashes = {};
        private double[] sums = {};
        private double[] magnitudes = {};

        long hash(Column column) {
            return has(column) ? hashes[column.index] : 0;
        }

        double sum(Column column) {
            return has(column) ? sums[column.index] : 0;
        }

        double magnitude(Column column) {
            return has(column) ? magnitudes[column.index] : 0;
        }

        private boolean has(Column column) {
            return column != null && column.index < hashes.length;
        }
    }

    final ArrayList<Column> columns = new ArrayList<>();
    private final HashMap<String, Column> byName = new HashMap<>();
    private final Block[] blocks;
    long rows;
    long order;
    private final transient int sampleLimit;
    private final transient Sample wholeRows;
    private transient Block block;
    private transient long rowHash;

    /** With a limit of 0 it keeps no samples. */
    Digest(int blockCount, int sampleLimit) {
        blocks = new Block[blockCount];
        this.sampleLimit = sampleLimit;
        wholeRows = newSample();
    }

    private Sample newSample() {
        return sampleLimit > 0 ? new Sample(sampleLimit) : null;
    }

    static long mix(long bits) {
        return Draws.mix(bits + 0x9e3779b97f4a7c15L);
    }

    Column column(String name) {
        return byName.computeIfAbsent(name, absent -> {
            Column column = new Column(name, columns.size());
            column.sample = newSample();
            columns.add(column);
            return column;
        });
    }

    /** Null if no row had it. */
    Column find(String name) {
        return byName.get(name);
    }

    int blockCount() {
        return blocks.length;
    }

    Block block(int number) {
        return blocks[number] == null ? Block.EMPTY : blocks[number];
    }

    void beginRow(int number) {
        block = blocks[number] == null ? blocks[number] = new Block() : blocks[number];
        rowHash = 0;
    }

    void addExact(Column column, long hash, double number) {
        column.exact = true;
        rowHash += mix(hash ^ column.salt);
        add(column, hash, number);
    }

    /** A floating-point number, or null. */
    void add(Column column, long hash, double number) {
        if (!block.has(column)) {
            block.hashes = Arrays.copyOf(block.hashes, columns.size());
            block.sums = Arrays.copyOf(block.sums, columns.size());
            block.magnitudes = Arrays.copyOf(block.magnitudes, columns.size());
        }
        block.hashes[column.index] += hash;
        if (number != 0 && Double.isFinite(number)) {
            block.sums[column.index] += number;
            block.magnitudes[column.index] += Math.abs(number);
        }
        if (column.first == null) {
            column.first = hash;
        }
        column.constant &= column.first == hash;
        if (column.sample != null) {
            column.sample.add(hash);
        }
    }

    void endRow() {
        long hash = mix(rowHash);
        rows++;
        order = 31 * order + hash;
        block.rows++;
        block.hash += hash;
        if (wholeRows != null) {
            wholeRows.add(hash);
        }
    }

    /** One positive number for all of it, which JSON can hold exactly. */
    long fingerprint() {
        long all = 0;
        for (int number = 0; number < blocks.length; number++) {
            long one = block(number).hash;
            for (Column column : columns) {
                one += block(number).hash(column);
            }
            all = mix(all + one);
        }
        return all >>> 11 | 1;
    }

    /** A digest of one block, as scenarios/runner/spark/verify/table.c reads it. */
    void describe(ObjectNode table) {
        Block only = block(0);
        ArrayNode described = table.put("rows", rows).putArray("columns");
        describe(described.addObject().put("name", "").put("hash", only.hash).put("exact", true), wholeRows);
        for (Column column : columns) {
            describe(described.addObject().put("name", column.name).put("hash", only.hash(column))
                         .put("exact", column.exact).put("sum", only.sum(column))
                         .put("magnitude", only.magnitude(column)),
                     column.sample);
        }
    }

    private static void describe(ObjectNode column, Sample sample) {
        if (sample != null) {
            sample.describe(column);
        }
    }

    byte[] toBytes() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(this);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return bytes.toByteArray();
    }

    static Digest fromBytes(byte[] bytes) {
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
            return (Digest) in.readObject();
        } catch (IOException | ClassNotFoundException failure) {
            throw new IllegalStateException(failure);
        }
    }
}
