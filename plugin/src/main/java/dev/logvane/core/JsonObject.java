package dev.logvane.core;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** A parsed object. A missing field reads as null; one of the wrong type is an error. */
public final class JsonObject {
  private final Map<String, Object> fields;

  JsonObject(Map<String, Object> fields) {
    this.fields = fields;
  }

  /** Throws IllegalArgumentException unless the text is one object. */
  public static JsonObject parse(String text) {
    return as(JsonObject.class, new JsonParser(text).document(), "the reply");
  }

  public String string(String name) {
    return field(String.class, name);
  }

  public Long number(String name) {
    Double value = field(Double.class, name);
    return value == null ? null : Long.valueOf(value.longValue());
  }

  public boolean isTrue(String name) {
    return Boolean.TRUE.equals(field(Boolean.class, name));
  }

  public JsonObject object(String name) {
    return field(JsonObject.class, name);
  }

  public <T> List<T> list(Class<T> type, String name) {
    List<?> items = field(List.class, name);
    List<T> checked = new ArrayList<>();
    for (Object item : items == null ? Collections.emptyList() : items) {
      checked.add(as(type, item, name));
    }
    return checked;
  }

  @Override
  public String toString() {
    return fields.toString();
  }

  private <T> T field(Class<T> type, String name) {
    Object value = fields.get(name);
    return value == null ? null : as(type, value, name);
  }

  private static <T> T as(Class<T> type, Object value, String name) {
    if (!type.isInstance(value)) {
      throw new IllegalArgumentException(name + " has the wrong type");
    }
    return type.cast(value);
  }
}
