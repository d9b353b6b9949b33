package restage.spark;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import net.razorvine.pickle.Opcodes;
import net.razorvine.pickle.Unpickler;

/** Reads PySpark's batches as plain data. It builds no class: an object is whatever it would be built from. */
final class Pickles extends Unpickler {
    private static final int PROTOCOL_MARK = 0x80;

    static final class Instance {
        final Object maker;
        final Object arguments;
        Object state;
        private final ArrayList<Object> items = new ArrayList<>();
        private final HashMap<Object, Object> entries = new HashMap<>();

        Instance(Object maker, Object arguments) {
            this.maker = maker;
            this.arguments = arguments;
        }

        Object[] parts() {
            return new Object[] {arguments, state, items, entries};
        }
    }

    static boolean isPickle(byte[] bytes) {
        return bytes.length > 2 && (bytes[0] & 0xff) == PROTOCOL_MARK && bytes[bytes.length - 1] == Opcodes.STOP;
    }

    /** The rows in a batch; or just the bytes, if they are no pickle. */
    static List<?> rowsIn(byte[] bytes) {
        try {
            if (isPickle(bytes)) {
                Object batch = new Pickles().loads(bytes);
                return batch instanceof List<?> rows ? rows : Collections.singletonList(batch);
            }
        } catch (IOException | RuntimeException notAPickle) {
            return List.of(bytes);
        }
        return List.of(bytes);
    }

    @Override
    protected Object dispatch(short opcode) throws IOException {
        switch (opcode) {
            case Opcodes.STACK_GLOBAL -> {
                Object name = stack.pop();
                stack.add(stack.pop() + "." + name);
            }
            case Opcodes.REDUCE, Opcodes.NEWOBJ -> {
                Object arguments = stack.pop();
                stack.add(new Instance(stack.pop(), arguments));
            }
            case Opcodes.NEWOBJ_EX -> {
                Object[] arguments = {stack.pop(), stack.pop()};
                stack.add(new Instance(stack.pop(), arguments));
            }
            case Opcodes.BUILD -> {
                Object state = stack.pop();
                ((Instance) stack.peek()).state = state;
            }
            case Opcodes.APPEND -> append(Collections.singletonList(stack.pop()));
            case Opcodes.APPENDS -> append(stack.pop_all_since_marker());
            case Opcodes.SETITEM -> {
                Object value = stack.pop();
                put(Arrays.asList(stack.pop(), value));
            }
            case Opcodes.SETITEMS -> put(stack.pop_all_since_marker());
            default -> {
                return super.dispatch(opcode);
            }
        }
        return NO_RETURN_VALUE;
    }

    @SuppressWarnings("unchecked")
    private void append(List<Object> items) {
        (stack.peek() instanceof Instance instance ? instance.items : (List<Object>) stack.peek()).addAll(items);
    }

    @SuppressWarnings("unchecked")
    private void put(List<Object> keysAndValues) {
        HashMap<Object, Object> entries =
            stack.peek() instanceof Instance instance ? instance.entries : (HashMap<Object, Object>) stack.peek();
        for (int i = 0; i < keysAndValues.size(); i += 2) {
            entries.put(keysAndValues.get(i), keysAndValues.get(i + 1));
        }
    }
}
