package dev.logvane.debug;

/** The loggers that a switch turns up. */
final class Loggers {
  /** At DEBUG these drown a job's own lines, and the HTTP clients among them print credentials. */
  private static final String[] FRAMEWORKS = {
    "org.apache.flink.",
    "org.apache.pekko.",
    "akka.",
    "org.apache.kafka.",
    "org.apache.hadoop.",
    "org.apache.zookeeper.",
    "org.apache.curator.",
    "org.apache.calcite.",
    "org.apache.parquet.",
    "org.apache.http.",
    "org.apache.hc.",
    "org.codehaus.janino.",
    "org.jboss.netty.",
    "org.rocksdb.",
    "io.netty.",
    "io.grpc.",
    "io.fabric8.",
    "com.amazonaws.",
    "software.amazon.",
    "com.esotericsoftware."
  };

  private final String prefix;
  private final boolean withFrameworks;

  Loggers(String prefix, boolean withFrameworks) {
    this.prefix = prefix == null ? "" : prefix;
    // A prefix such as "org" does not name a framework.
    this.withFrameworks = withFrameworks || isFramework(this.prefix + ".");
  }

  boolean includes(String logger) {
    return logger.startsWith(prefix) && (withFrameworks || !isFramework(logger));
  }

  private static boolean isFramework(String logger) {
    for (String framework : FRAMEWORKS) {
      if (logger.startsWith(framework)) {
        return true;
      }
    }
    return false;
  }
}
