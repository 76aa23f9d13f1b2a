package dev.logvane.core;

import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.logging.log4j.core.util.NetUtils;

/** The {@code logvane.*} settings. Log4j starts before Flink has read its own, so we read them too. */
public final class Settings {
  private static final Pattern ARGUMENT = Pattern.compile(" -D ?['\"]?logvane\\.(\\w+)=(\\S+)");
  private static final Pattern CONFIG_FOLDER = Pattern.compile(" --configDir (.+?)(?= -|$)");

  public static final Settings PROCESS = new Settings(System.getProperties(), System.getenv());

  public final Role role;
  public final String host = NetUtils.getLocalHostname();
  public final String process;

  // Each of these is null unless it is set.
  public final String url;
  public final String cluster;
  public final String token;
  public final String run;

  Settings(Properties system, Map<String, String> environment) {
    String command = system.getProperty("sun.java.command", "");
    role = Role.of(command);

    Matcher folder = CONFIG_FOLDER.matcher(command);
    Map<String, String> values =
        new HashMap<>(ConfigFile.read(folder.find() ? folder.group(1) : environment.get("FLINK_CONF_DIR")));
    for (String name : new String[] {"url", "cluster", "token", "run", "process"}) {
      put(values, name, environment.get("LOGVANE_" + name.toUpperCase(Locale.ROOT)));
      put(values, name, system.getProperty("logvane." + name));
    }
    for (Matcher argument = ARGUMENT.matcher(command); argument.find(); ) {
      put(values, argument.group(1), argument.group(2).replaceAll("^['\"]|['\"]$", ""));
    }

    url = values.containsKey("url") ? values.get("url").replaceAll("/+$", "") : null;
    cluster = values.get("cluster");
    token = values.get("token");
    run = values.get("run");
    String named = values.getOrDefault("process", environment.get("CONTAINER_ID"));
    process = named != null ? named : host + ":" + nameOnHost(system.getProperty("log.file"));
  }

  /** Flink's scripts give each daemon a log file of its own, and all clients the same one. */
  private String nameOnHost(String logFile) {
    if (logFile != null && role != Role.COMMAND_LINE) {
      return logFile;
    }
    return ManagementFactory.getRuntimeMXBean().getName().split("@")[0];
  }

  private static void put(Map<String, String> values, String name, String value) {
    if (value != null && !value.trim().isEmpty()) {
      values.put(name, value.trim());
    }
  }
}
