package dev.logvane.ship;

import dev.logvane.core.JsonWriter;

/** Shortens text in the middle, because a stack trace has its root cause at the end. */
final class Cut {
  private static final int MARK_BYTES = 64;
  private static final int WIDEST_CHARACTER = 6;

  private Cut() {}

  /** The size is that of the text as a JSON string in UTF-8. */
  static String toFit(String text, int bytes) {
    if (text.length() <= bytes / WIDEST_CHARACTER || fitting(text, 0, 1, bytes) == text.length()) {
      return text;
    }
    int half = (bytes - MARK_BYTES) / 2;
    int headEnd = fitting(text, 0, 1, half);
    int tailStart = text.length() - fitting(text, text.length() - 1, -1, half);
    headEnd -= Character.isLowSurrogate(text.charAt(headEnd)) ? 1 : 0;
    tailStart += Character.isLowSurrogate(text.charAt(tailStart)) ? 1 : 0;
    String mark = " [... " + (tailStart - headEnd) + " characters cut by Logvane ...] ";
    return text.substring(0, headEnd) + mark + text.substring(tailStart);
  }

  /** How many characters fit, going from `start` in `direction`. */
  private static int fitting(String text, int start, int direction, int bytes) {
    int count = 0;
    for (int left = bytes; count < text.length(); count++) {
      left -= JsonWriter.encodedSize(text.charAt(start + count * direction));
      if (left < 0) {
        break;
      }
    }
    return count;
  }
}
