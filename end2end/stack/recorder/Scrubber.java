import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Keeps the machine that made a recording out of it. */
final class Scrubber {
  /** Flink's start-up banner indents its details by a space: user, JVM, options, class path. */
  private static final Pattern BANNER_DETAIL =
      Pattern.compile("\\.(ClusterEntrypoint|TaskManagerRunner) +\\[\\] -  (?!Starting )");

  private static final Pattern OTHER_DETAIL =
      Pattern.compile(
          "\\[\\] - (Loading (dynamic )?configuration property|Temporary file directory"
              + "|Maximum number of open file descriptors|Jaas file will be created)");

  private final Map<String, String> neutralFolders = new LinkedHashMap<>();

  /** Folders are replaced in the order given, so name an inner one before the one that holds it. */
  void rename(String local, String neutral) {
    neutralFolders.put(local, neutral);
  }

  boolean describesMachine(String event) {
    return BANNER_DETAIL.matcher(event).find() || OTHER_DETAIL.matcher(event).find();
  }

  String scrub(String text) {
    for (Map.Entry<String, String> folder : neutralFolders.entrySet()) {
      text = text.replace(folder.getKey(), folder.getValue());
    }
    return text;
  }
}
