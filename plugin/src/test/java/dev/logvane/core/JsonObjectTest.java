package dev.logvane.core;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonObjectTest {
  @Test
  void readsEveryKindOfValue() {
    JsonObject json =
        JsonObject.parse(" {\"a\": \"\\u8ba2\\n\\/\", \"b\": [{\"c\": -1.5e3}], \"d\": true, \"e\": null}");
    assertEquals("订\n/", json.string("a"));
    assertEquals(-1500, json.list(JsonObject.class, "b").get(0).number("c"));
    assertTrue(json.isTrue("d"));
    assertNull(json.string("e"));
    assertThrows(IllegalArgumentException.class, () -> json.number("a"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "<html>", "[]", "{\"a\":", "{\"a\":1,}", "{\"a\":\"\\u12\"}", "{} {}", "{\"a\":[1 2]}"})
  void refusesWhatIsNotAnObject(String text) {
    assertThrows(IllegalArgumentException.class, () -> JsonObject.parse(text));
  }
}
