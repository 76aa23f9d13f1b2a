package dev.logvane.core;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Just enough to read the server's replies, since the jar may bring no library into Flink. */
final class JsonParser {
  private static final int MAX_DEPTH = 32;

  private final String text;
  private int at;

  JsonParser(String text) {
    this.text = text;
  }

  Object document() {
    Object value = value(0);
    skipSpace();
    require(at == text.length());
    return value;
  }

  private Object value(int depth) {
    require(depth < MAX_DEPTH);
    if (take("{")) {
      Map<String, Object> fields = new LinkedHashMap<>();
      while (!take("}")) {
        require((fields.isEmpty() || take(",")) && take("\""));
        String name = restOfString();
        require(take(":"));
        fields.put(name, value(depth + 1));
      }
      return new JsonObject(fields);
    }
    if (take("[")) {
      List<Object> items = new ArrayList<>();
      while (!take("]")) {
        require(items.isEmpty() || take(","));
        items.add(value(depth + 1));
      }
      return items;
    }
    if (take("\"")) {
      return restOfString();
    }
    if (take("true")) {
      return true;
    }
    if (take("false")) {
      return false;
    }
    return take("null") ? null : number();
  }

  private Double number() {
    int start = at;
    while (at < text.length() && "+-.eE0123456789".indexOf(text.charAt(at)) >= 0) {
      at++;
    }
    require(at > start);
    return Double.valueOf(text.substring(start, at));
  }

  private String restOfString() {
    StringBuilder value = new StringBuilder();
    for (char c = next(); c != '"'; c = next()) {
      value.append(c == '\\' ? escaped(next()) : c);
    }
    return value.toString();
  }

  private char escaped(char code) {
    if (code == 'u') {
      return (char) Integer.parseInt(new String(new char[] {next(), next(), next(), next()}), 16);
    }
    int known = "\"\\/bfnrt".indexOf(code);
    require(known >= 0);
    return "\"\\/\b\f\n\r\t".charAt(known);
  }

  private char next() {
    require(at < text.length());
    return text.charAt(at++);
  }

  private boolean take(String token) {
    skipSpace();
    boolean found = text.startsWith(token, at);
    at += found ? token.length() : 0;
    return found;
  }

  private void skipSpace() {
    while (at < text.length() && text.charAt(at) <= ' ') {
      at++;
    }
  }

  private void require(boolean condition) {
    if (!condition) {
      throw new IllegalArgumentException("not JSON at character " + at);
    }
  }
}
