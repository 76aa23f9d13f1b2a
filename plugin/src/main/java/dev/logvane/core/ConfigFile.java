package dev.logvane.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.logging.log4j.status.StatusLogger;

/** Picks our settings out of Flink's YAML file, whether they are flat or nested. */
final class ConfigFile {
  private static final String PREFIX = "logvane.";
  private static final Pattern ENTRY =
      Pattern.compile("(\\s*)([\\w.-]+):(?:\\s+(?:\"(.*?)\"|'(.*?)'|([^#\\s].*?)))?(?:\\s+#.*)?\\s*");

  private ConfigFile() {}

  /** The names come without their prefix. Like Flink 1, this prefers the file with the older name. */
  static Map<String, String> read(String folder) {
    for (String name : new String[] {"flink-conf.yaml", "config.yaml"}) {
      File file = new File(folder, name);
      if (folder != null && file.isFile()) {
        try {
          return parse(new String(Files.readAllBytes(file.toPath()), UTF_8));
        } catch (IOException e) {
          StatusLogger.getLogger().error("Logvane cannot read its settings from {}", file, e);
        }
      }
    }
    return Collections.emptyMap();
  }

  static Map<String, String> parse(String yaml) {
    Map<String, String> values = new HashMap<>();
    String section = "";
    for (String line : yaml.split("\\R")) {
      Matcher entry = ENTRY.matcher(line);
      if (!entry.matches()) {
        continue;
      }
      String key = entry.group(2);
      if (entry.group(1).isEmpty()) {
        section = key;
      } else if (section.equals("logvane")) {
        key = PREFIX + key;
      }
      for (int quoting = 3; quoting <= 5; quoting++) {
        String value = entry.group(quoting);
        if (key.startsWith(PREFIX) && value != null && !value.isEmpty()) {
          values.put(key.substring(PREFIX.length()), value);
        }
      }
    }
    return values;
  }
}
