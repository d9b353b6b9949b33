package restage.spark;

import java.util.List;

/**
 * What the driver tells a task as it starts.
 *
 * @param watches the points at which it must ask
 * @param anyChange some shadow has differed from its task, so it matters what reaches each sink
 */
record Briefing(List<Settings.Watch> watches, Settings.Shadows shadows, boolean samples, boolean reversed,
                boolean anyChange) {}
