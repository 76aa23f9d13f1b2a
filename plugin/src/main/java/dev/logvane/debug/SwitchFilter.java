package dev.logvane.debug;

import dev.logvane.core.Role;
import dev.logvane.core.Settings;
import dev.logvane.tags.ThreadState;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.Marker;
import org.apache.logging.log4j.core.Filter;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.config.Node;
import org.apache.logging.log4j.core.config.plugins.Plugin;
import org.apache.logging.log4j.core.config.plugins.PluginAttribute;
import org.apache.logging.log4j.core.config.plugins.PluginFactory;
import org.apache.logging.log4j.core.filter.AbstractFilter;
import org.apache.logging.log4j.message.Message;

/** A filter for the whole configuration, which log4j asks before it looks at a logger's level. */
@Plugin(name = "LogvaneSwitch", category = Node.CATEGORY, elementType = Filter.ELEMENT_TYPE)
public final class SwitchFilter extends AbstractFilter {
  private static final boolean MAY_RUN_MAIN = Settings.PROCESS.role != Role.TASK_MANAGER;

  private SwitchFilter() {}

  /** Log4j's reader of properties files gives every filter these two attributes, which mean nothing here. */
  @PluginFactory
  public static SwitchFilter create(
      @PluginAttribute("onMatch") String onMatch, @PluginAttribute("onMismatch") String onMismatch) {
    // Threads inherit their tags only from a line of parents that goes back to here.
    ThreadState.current();
    Poller.startOnce(Settings.PROCESS);
    return new SwitchFilter();
  }

  private static Result decide(Logger logger, Level level) {
    if (MAY_RUN_MAIN) {
      ThreadState.current().notice(logger.getName());
    }
    Switch[] switches = Switchboard.active;
    return switches.length > 0 && isSwitchedOn(switches, logger, level) ? Result.ACCEPT : Result.NEUTRAL;
  }

  private static boolean isSwitchedOn(Switch[] switches, Logger logger, Level level) {
    Level configured = logger.getLevel();
    if (level == null || level.intLevel() <= configured.intLevel() || configured == Level.OFF) {
      return false;
    }
    ThreadState thread = ThreadState.current();
    for (Switch each : switches) {
      if (each.admits(logger.getName(), level.intLevel(), thread)) {
        return true;
      }
    }
    return false;
  }

  // Every overload is spelled out, or AbstractFilter would make an array for each call.

  @Override
  public Result filter(Logger logger, Level level, Marker marker, String message, Object... parameters) {
    return decide(logger, level);
  }

  @Override
  public Result filter(Logger logger, Level level, Marker marker, Object message, Throwable thrown) {
    return decide(logger, level);
  }

  @Override
  public Result filter(Logger logger, Level level, Marker marker, Message message, Throwable thrown) {
    return decide(logger, level);
  }

  @Override
  public Result filter(Logger logger, Level level, Marker marker, String message, Object p0) {
    return decide(logger, level);
  }

  @Override
  public Result filter(Logger logger, Level level, Marker marker, String message, Object p0, Object p1) {
    return decide(logger, level);
  }

  @Override
  public Result filter(Logger logger, Level level, Marker marker, String message, Object p0, Object p1, Object p2) {
    return decide(logger, level);
  }

  @Override
  public Result filter(
      Logger logger, Level level, Marker marker, String message, Object p0, Object p1, Object p2, Object p3) {
    return decide(logger, level);
  }

  @Override
  public Result filter(
      Logger logger, Level level, Marker marker, String message, Object p0, Object p1, Object p2, Object p3,
      Object p4) {
    return decide(logger, level);
  }

  @Override
  public Result filter(
      Logger logger, Level level, Marker marker, String message, Object p0, Object p1, Object p2, Object p3, Object p4,
      Object p5) {
    return decide(logger, level);
  }

  @Override
  public Result filter(
      Logger logger, Level level, Marker marker, String message, Object p0, Object p1, Object p2, Object p3, Object p4,
      Object p5, Object p6) {
    return decide(logger, level);
  }

  @Override
  public Result filter(
      Logger logger, Level level, Marker marker, String message, Object p0, Object p1, Object p2, Object p3, Object p4,
      Object p5, Object p6, Object p7) {
    return decide(logger, level);
  }

  @Override
  public Result filter(
      Logger logger, Level level, Marker marker, String message, Object p0, Object p1, Object p2, Object p3, Object p4,
      Object p5, Object p6, Object p7, Object p8) {
    return decide(logger, level);
  }

  @Override
  public Result filter(
      Logger logger, Level level, Marker marker, String message, Object p0, Object p1, Object p2, Object p3, Object p4,
      Object p5, Object p6, Object p7, Object p8, Object p9) {
    return decide(logger, level);
  }
}
