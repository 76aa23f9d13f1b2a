package dev.logvane.core;

/** Writes one JSON object on one line. A null value leaves its field out. */
public final class JsonWriter {
  private final StringBuilder text = new StringBuilder(512).append('{');

  public JsonWriter string(String name, String value) {
    if (value != null) {
      name(name);
      quote(value);
    }
    return this;
  }

  public JsonWriter number(String name, Number value) {
    if (value != null) {
      name(name);
      text.append(value.longValue());
    }
    return this;
  }

  public JsonWriter strings(String name, Iterable<String> values) {
    name(name);
    text.append('[');
    for (String value : values) {
      separate();
      quote(value);
    }
    text.append(']');
    return this;
  }

  public JsonWriter object(String name, JsonWriter value) {
    if (value.length() > 1) {
      name(name);
      text.append(value.text).append('}');
    }
    return this;
  }

  /** In characters, so far. */
  public int length() {
    return text.length();
  }

  public String finish() {
    return text.append('}').toString();
  }

  /** The most UTF-8 bytes that this character takes inside a string. */
  public static int encodedSize(char c) {
    if (c == '"' || c == '\\' || c == '\n' || c == '\t') {
      return 2;
    }
    return c < ' ' ? 6 : c < 0x80 ? 1 : c < 0x800 || Character.isSurrogate(c) ? 2 : 3;
  }

  private void name(String name) {
    separate();
    quote(name);
    text.append(':');
  }

  private void separate() {
    char last = text.charAt(text.length() - 1);
    if (last != '{' && last != '[') {
      text.append(',');
    }
  }

  private void quote(String value) {
    text.append('"');
    int copied = 0;
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      if (c < ' ' || c == '"' || c == '\\') {
        text.append(value, copied, i).append('\\');
        copied = i + 1;
        if (c >= ' ') {
          text.append(c);
        } else if (c == '\n' || c == '\t') {
          text.append(c == '\n' ? 'n' : 't');
        } else {
          text.append(c < 0x10 ? "u000" : "u00").append(Integer.toHexString(c));
        }
      }
    }
    (copied == 0 ? text.append(value) : text.append(value, copied, value.length())).append('"');
  }
}
