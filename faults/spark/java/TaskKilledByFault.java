package restage.spark;

/** How a kill_task fault ends an attempt. The event log reader knows it by this name. */
public final class TaskKilledByFault extends RuntimeException {
    private static final long serialVersionUID = 1;

    TaskKilledByFault(String point) {
        super(TaskKilledByFault.class.getName() + " at " + point, null, false, false);
    }
}
