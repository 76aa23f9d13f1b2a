import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Keeps the machine that made a recording out of it, and some bulk. */
final class Scrubber {
  /** Flink's start-up banner indents its details by a space: user, JVM, options, class path. */
  private static final Pattern BANNER_DETAIL =
      Pattern.compile("\\.(ClusterEntrypoint|TaskManagerRunner) +\\[\\] -  (?!Starting )");

  private static final Pattern OTHER_DETAIL =
      Pattern.compile(
          "\\[\\] - (Loading (dynamic )?configuration property|Temporary file directory"
              + "|Maximum number of open file descriptors|Jaas file will be created)");

  /** Of the frameworks' INFO records, which are mostly bulk, only those that tell a job's story stay. */
  private static final Pattern JAR_DETAIL =
      Pattern.compile(
          "^\\{\"logvane\":1,\"time\":\\d+,\"level\":\"INFO\".*\"logger\":\"org\\.apache\\.(?!flink\\.client\\."
              + "|[\\w.]*\\.(ExecutionGraph|CheckpointCoordinator|JobMaster|\\w*Dispatcher)\",\"message\":\"(?!Deploying ))");

  private static final Pattern JAR_HOST = Pattern.compile("(\"process\":\"([^\"]*)\",\"host\":\")[^\"]*");

  private final Map<String, String> neutralFolders = new LinkedHashMap<>();

  /** Folders are replaced in the order given, so name an inner one before the one that holds it. */
  void rename(String local, String neutral) {
    neutralFolders.put(local, neutral);
  }

  boolean leavesOut(String event) {
    return Stream.of(BANNER_DETAIL, OTHER_DETAIL, JAR_DETAIL).anyMatch(it -> it.matcher(event).find());
  }

  String scrub(String text) {
    for (Map.Entry<String, String> folder : neutralFolders.entrySet()) {
      text = text.replace(folder.getKey(), folder.getValue());
    }
    return JAR_HOST.matcher(text).replaceFirst("$1$2.example.com");
  }
}
