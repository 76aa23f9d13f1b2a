package dev.logvane.ship;

import dev.logvane.core.Server;
import dev.logvane.core.Settings;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.Filter;
import org.apache.logging.log4j.core.config.Node;
import org.apache.logging.log4j.core.config.plugins.Plugin;
import org.apache.logging.log4j.core.config.plugins.PluginAttribute;
import org.apache.logging.log4j.core.config.plugins.PluginElement;
import org.apache.logging.log4j.core.config.plugins.PluginFactory;

/** Sends records straight to logvane.url. */
@Plugin(name = "Logvane", category = Node.CATEGORY, elementType = Appender.ELEMENT_TYPE)
public final class HttpAppender extends QueueingAppender {
  private HttpAppender(String name, Filter filter, RecordLayout layout, int queueBytes, Server server) {
    super(name, filter, layout, queueBytes, new HttpTransport(server));
  }

  @PluginFactory
  public static HttpAppender create(
      @PluginAttribute("name") String name,
      @PluginAttribute(value = "queueBytes", defaultInt = DEFAULT_QUEUE_BYTES) int queueBytes,
      @PluginElement("Layout") RecordLayout layout,
      @PluginElement("Filter") Filter filter) {
    Settings settings = Settings.PROCESS;
    if (settings.url == null) {
      LOGGER.error("Appender {} sends nothing, because the Flink setting logvane.url is missing", name);
      return null;
    }
    return new HttpAppender(name, filter, layout, queueBytes, new Server(settings.url, settings.token));
  }
}
