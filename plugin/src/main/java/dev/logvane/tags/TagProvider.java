package dev.logvane.tags;

import java.util.Map;
import org.apache.logging.log4j.core.util.ContextDataProvider;

/** Adds the tags to every event's context data. Log4j finds this through META-INF/services. */
public final class TagProvider implements ContextDataProvider {
  @Override
  public Map<String, String> supplyContextData() {
    return ThreadState.current().tagsOfNewEvent().asMap;
  }

  /** Log4j 2.24 and later look single keys up through this, which should cost no look at the stack. */
  public Object getValue(String key) {
    return key.startsWith(Tags.PREFIX) ? ThreadState.current().locate().asMap.get(key) : null;
  }
}
