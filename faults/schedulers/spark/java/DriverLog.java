package restage.seat;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.ILoggerFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.helpers.NOPLogger;
import org.slf4j.helpers.NOPMDCAdapter;

/**
 * Stands in for log4j, which walks the stack for each object that logs. In a narrated run, what the scheduler logs
 * at INFO and above goes to restage.
 */
final class DriverLog implements ILoggerFactory {
    private static final int BINDING_SUCCEEDED = 3;
    private static final Set<String> LEVELS = Set.of("info", "warn", "error");
    private static final Set<String> LEVEL_TESTS = Set.of("isInfoEnabled", "isWarnEnabled", "isErrorEnabled");

    private final Map<String, Logger> loggers = new ConcurrentHashMap<>();
    private final Thread main = Thread.currentThread();
    private final Wire wire;
    private boolean enabled;

    private DriverLog(Wire wire) {
        this.wire = wire;
    }

    static DriverLog install(Wire wire) {
        DriverLog log = new DriverLog(wire);
        Reflection.findField(LoggerFactory.class, "PROVIDER").ifPresentOrElse(provider -> {
            Reflection.set(provider, null, proxy(provider.getType(), (self, method, arguments) -> switch (method.getName()) {
                case "getLoggerFactory" -> log;
                case "getMarkerFactory" -> new BasicMarkerFactory();
                default -> new NOPMDCAdapter();
            }));
            Reflection.set(Reflection.field(LoggerFactory.class, "INITIALIZATION_STATE"), null, BINDING_SUCCEEDED);
        }, () -> Reflection.setNamed(binderOfFirstSlf4j(), "loggerFactory", log));
        return log;
    }

    private static Object binderOfFirstSlf4j() {
        try {
            return Class.forName("org.slf4j.impl.StaticLoggerBinder").getMethod("getSingleton").invoke(null);
        } catch (ReflectiveOperationException missing) {
            throw new NoClassDefFoundError(missing.toString());
        }
    }

    static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    /** The scheduler's objects are made anew for each run, and ask for their loggers then. */
    void enable(boolean on) {
        enabled = on;
    }

    @Override
    public Logger getLogger(String name) {
        return enabled && name.startsWith("org.apache.spark.scheduler.") ? loggers.computeIfAbsent(name, this::newLogger)
                                                                         : NOPLogger.NOP_LOGGER;
    }

    private Logger newLogger(String name) {
        String shortName = name.substring(name.lastIndexOf('.') + 1);
        return proxy(Logger.class, (self, method, arguments) -> {
            boolean heard = enabled && Thread.currentThread() == main;
            if (heard && LEVELS.contains(method.getName())) {
                wire.say("log").add(shortName + ": " + arguments[0]);
            }
            return method.getReturnType() == String.class ? name : heard && LEVEL_TESTS.contains(method.getName());
        });
    }
}
