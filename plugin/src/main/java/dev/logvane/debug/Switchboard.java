package dev.logvane.debug;

import dev.logvane.core.JsonObject;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The switches in force in this process. */
final class Switchboard {
  /** Read by every log call. */
  static volatile Switch[] active = {};

  /** By switch id. A cap outlasts the replies that repeat its switch, and waits to report its last drops. */
  private static final Map<String, RateCap> CAPS = new HashMap<>();

  private Switchboard() {}

  static synchronized void replace(List<JsonObject> switches) {
    long now = System.nanoTime();
    List<Switch> next = new ArrayList<>();
    for (JsonObject json : switches) {
      if (json.string("id") != null) {
        next.add(new Switch(json, CAPS.computeIfAbsent(json.string("id"), id -> new RateCap()), now));
      }
    }
    active = next.toArray(new Switch[0]);
    removeEnded();
  }

  static synchronized void removeEnded() {
    long now = System.nanoTime();
    active = Arrays.stream(active).filter(each -> !each.hasEnded(now)).toArray(Switch[]::new);
  }

  static List<String> ids() {
    return Arrays.stream(active).map(each -> each.id).collect(Collectors.toList());
  }

  static void reportDrops() {
    List<RateCap> caps;
    synchronized (Switchboard.class) {
      caps = new ArrayList<>(CAPS.values());
      CAPS.keySet().retainAll(ids());
    }
    caps.forEach(RateCap::reportDrops);
  }
}
