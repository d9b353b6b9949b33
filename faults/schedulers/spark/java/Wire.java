package restage.seat;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;

/** The lines that pass between restage and this JVM. faults/schedulers/spark/wire.c gives their form. */
final class Wire {
    static final int NONE = -1;

    /** An attempt as restage numbers it, and the copy of its output. */
    record TaskId(int stage, int partition, int attempt) {
        static TaskId ofStage(int stage) {
            return new TaskId(stage, NONE, NONE);
        }
    }

    record Block(int dataset, int partition, int executor) {}

    /** What the scheduler is told. Each type uses the fields that docs/schedulers.md lists for it. */
    record Event(String type, TaskId task, int executor, int incarnation, String reason, boolean replaced,
                 boolean filesLost, long number, long digest, TaskId copy, int[] items) {
        int blockCount() {
            return items.length / 3;
        }

        Block block(int index) {
            return new Block(items[3 * index], items[3 * index + 1], items[3 * index + 2]);
        }
    }

    private final BufferedReader input =
        new BufferedReader(new InputStreamReader(new FileInputStream(FileDescriptor.in), StandardCharsets.ISO_8859_1));
    private final OutputStream output = new FileOutputStream(FileDescriptor.out);
    private final StringBuilder answer = new StringBuilder();
    private String question;
    private int place;

    /** False once restage has no more to ask. */
    boolean awaitQuestion() throws IOException {
        question = input.readLine();
        place = 0;
        return question != null;
    }

    private int pastWord() {
        int end = question.indexOf(' ', place);
        place = end + 1;
        return end;
    }

    String word() {
        return question.substring(place, pastWord());
    }

    String name() {
        return URLDecoder.decode(word(), StandardCharsets.UTF_8);
    }

    long number() {
        return Long.parseLong(question, place, pastWord(), 10);
    }

    int index() {
        return (int) number();
    }

    boolean flag() {
        return number() != 0;
    }

    int[] indexes() {
        int[] items = new int[index()];
        for (int i = 0; i < items.length; i++) {
            items[i] = index();
        }
        return items;
    }

    private TaskId task() {
        return new TaskId(index(), index(), index());
    }

    Event event(String type) {
        return new Event(type, task(), index(), index(), word(), flag(), flag(), number(), number(), task(), indexes());
    }

    /** Starts an item of the answer. Its values follow. */
    Wire say(String type) {
        answer.append(answer.length() == 0 ? "" : "\t").append(type);
        return this;
    }

    Wire say(String type, TaskId task) {
        return say(type).add(task.stage()).add(task.partition()).add(task.attempt());
    }

    Wire add(long number) {
        answer.append(' ').append(number);
        return this;
    }

    Wire add(boolean flag) {
        return add(flag ? 1 : 0);
    }

    /** Only an item's last text may have spaces in it. */
    Wire add(String text) {
        answer.append(' ').append(text.replace("\\", "\\\\").replace("\n", "\\n").replace("\t", "\\t"));
        return this;
    }

    void sendAnswer() throws IOException {
        output.write(answer.append('\n').toString().getBytes(StandardCharsets.UTF_8));
        answer.setLength(0);
    }
}
