package dev.logvane.tags;

import java.security.SecureRandom;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;

/** Ids such as run-0102-0915-k7m2xq: the day and minute in UTC, and thirty random bits. */
final class RunIds {
  private static final DateTimeFormatter MINUTE = DateTimeFormatter.ofPattern("MMdd-HHmm").withZone(ZoneOffset.UTC);
  /** Without the letters that pass for digits. */
  private static final String SYMBOLS = "0123456789abcdefghjkmnpqrstvwxyz";

  private RunIds() {}

  static String next() {
    StringBuilder id = new StringBuilder("run-").append(MINUTE.format(Instant.now())).append('-');
    new SecureRandom().ints(6, 0, SYMBOLS.length()).forEach(index -> id.append(SYMBOLS.charAt(index)));
    return id.toString();
  }
}
