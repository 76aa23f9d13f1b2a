package dev.logvane.ship;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.logvane.core.JsonWriter;
import dev.logvane.core.Settings;
import dev.logvane.tags.Tags;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.Layout;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.config.Node;
import org.apache.logging.log4j.core.config.plugins.Plugin;
import org.apache.logging.log4j.core.config.plugins.PluginAttribute;
import org.apache.logging.log4j.core.config.plugins.PluginFactory;
import org.apache.logging.log4j.core.impl.LocationAware;
import org.apache.logging.log4j.core.layout.AbstractStringLayout;
import org.apache.logging.log4j.util.ReadOnlyStringMap;

/** One event as one line of JSON, for any appender. */
@Plugin(name = "LogvaneLayout", category = Node.CATEGORY, elementType = Layout.ELEMENT_TYPE)
public final class RecordLayout extends AbstractStringLayout implements LocationAware {
  /** Leaves room for Kafka's key and framing under its 1 MiB. */
  static final int MAX_LINE_BYTES = 1_000_000;

  private static final int MAX_FIELD_BYTES = 8192;
  private static final int MAX_MDC_CHARS = 32_768;
  /** A shorter one would blot out ordinary words. */
  private static final int MIN_TOKEN_CHARS = 8;

  /** How Flink announces a job from main(): in a JobManager, and in a client. */
  private static final Pattern SUBMITTED =
      Pattern.compile("(?s)Job ([0-9a-f]{32}) is submitted\\.|Submitting job '.*' \\(([0-9a-f]{32})\\)\\.");

  private final Settings settings = Settings.PROCESS;
  private final boolean location;

  private RecordLayout(boolean location) {
    super(UTF_8);
    this.location = location;
  }

  /** With `location`, each record has its line number, which costs another walk of the stack. */
  @PluginFactory
  public static RecordLayout create(@PluginAttribute("location") boolean location) {
    return new RecordLayout(location);
  }

  @Override
  public boolean requiresLocation() {
    return location;
  }

  @Override
  public String getContentType() {
    return "application/x-ndjson";
  }

  @Override
  public String toSerializable(LogEvent event) {
    ReadOnlyStringMap context = event.getContextData();
    String message = messageOf(event);
    String ownWhere = text(context, Tags.OWN_WHERE);
    StackTraceElement source = location ? event.getSource() : null;
    JsonWriter record =
        new JsonWriter()
            .number("logvane", 1)
            .number("time", event.getTimeMillis())
            .string("level", standardName(event.getLevel()))
            .string("cluster", field(settings.cluster))
            .string("process", field(settings.process))
            .string("host", settings.host)
            .string("job", jobOf(event, message))
            .string("vertex", text(context, Tags.VERTEX))
            .number("operator", known(Tags.number(text(context, Tags.OPERATOR))))
            .string("task", text(context, Tags.TASK))
            .number("subtask", known(subtaskOf(context)))
            .number("attempt", known(Tags.number(text(context, Tags.ATTEMPT))))
            .string("where", ownWhere != null ? ownWhere : text(context, Tags.WHERE))
            .string("run", text(context, Tags.RUN))
            .string("thread", field(event.getThreadName()))
            .string("logger", field(event.getLoggerName()))
            .number("line", source == null ? null : known(source.getLineNumber()))
            .object("mdc", otherKeys(context));
    // No character written so far takes more than three bytes.
    int room = MAX_LINE_BYTES - 3 * record.length() - ",\"message\":\"\"}\n".length();
    return record.string("message", Cut.toFit(withoutToken(message), room)).finish() + "\n";
  }

  private static String messageOf(LogEvent event) {
    String message = String.valueOf(event.getMessage().getFormattedMessage());
    if (event.getThrown() == null) {
      return message;
    }
    StringWriter text = new StringWriter();
    PrintWriter writer = new PrintWriter(text);
    writer.println(message);
    event.getThrown().printStackTrace(writer);
    StringBuffer whole = text.getBuffer();
    return whole.substring(0, whole.length() - System.lineSeparator().length());
  }

  private String jobOf(LogEvent event, String message) {
    ReadOnlyStringMap context = event.getContextData();
    String logger = String.valueOf(event.getLoggerName());
    if (context.containsKey(Tags.WHERE) && logger.startsWith("org.apache.flink.client.")) {
      Matcher submitted = SUBMITTED.matcher(message);
      if (submitted.matches()) {
        return submitted.group(submitted.group(1) != null ? 1 : 2);
      }
    }
    String job = text(context, Tags.JOB);
    return job != null ? job : text(context, Tags.FLINK_JOB);
  }

  private int subtaskOf(ReadOnlyStringMap context) {
    int subtask = Tags.number(text(context, Tags.SUBTASK));
    return subtask != Tags.UNKNOWN ? subtask : Tags.fromOwnSubtask(text(context, Tags.OWN_SUBTASK));
  }

  private JsonWriter otherKeys(ReadOnlyStringMap context) {
    JsonWriter others = new JsonWriter();
    context.forEach(
        (key, value) -> {
          if (value != null && isOther(key) && others.length() < MAX_MDC_CHARS) {
            others.string(field(key), field(value.toString()));
          }
        });
    return others;
  }

  private static boolean isOther(String key) {
    return key != null
        && !key.isEmpty()
        && !key.startsWith(Tags.PREFIX)
        && !key.equals(Tags.FLINK_JOB)
        && !key.equals(Tags.OWN_WHERE)
        && !key.equals(Tags.OWN_SUBTASK)
        && !key.equals(Tags.OWN_COLLECT);
  }

  private String text(ReadOnlyStringMap context, String key) {
    Object value = context.getValue(key);
    return value == null ? null : field(value.toString());
  }

  private String field(String value) {
    return value == null || value.isEmpty() ? null : Cut.toFit(withoutToken(value), MAX_FIELD_BYTES);
  }

  /** Flink prints its JVM options as it starts, and older versions their whole configuration. */
  private String withoutToken(String text) {
    String token = settings.token;
    boolean shows = token != null && token.length() >= MIN_TOKEN_CHARS && text.contains(token);
    return shows ? text.replace(token, "******") : text;
  }

  private static Integer known(int number) {
    return number < 0 ? null : Integer.valueOf(number);
  }

  /** A custom level takes the name of a standard one near it. */
  private static String standardName(Level level) {
    if (level.isMoreSpecificThan(Level.FATAL)) {
      return "FATAL";
    }
    return level.isLessSpecificThan(Level.TRACE) ? "TRACE" : level.getStandardLevel().name();
  }
}
