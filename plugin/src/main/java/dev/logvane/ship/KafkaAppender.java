package dev.logvane.ship;

import dev.logvane.core.Daemons;
import dev.logvane.core.Health;
import dev.logvane.core.Settings;
import java.util.HashMap;
import java.util.Map;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.Filter;
import org.apache.logging.log4j.core.Layout;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.config.Node;
import org.apache.logging.log4j.core.config.Property;
import org.apache.logging.log4j.core.config.plugins.Plugin;
import org.apache.logging.log4j.core.config.plugins.PluginAttribute;
import org.apache.logging.log4j.core.config.plugins.PluginElement;
import org.apache.logging.log4j.core.config.plugins.PluginFactory;

/** Sends records to a topic. Unlike log4j's own Kafka appender, it never waits and it counts its drops. */
@Plugin(name = "LogvaneKafka", category = Node.CATEGORY, elementType = Appender.ELEMENT_TYPE)
public final class KafkaAppender extends QueueingAppender {
  private KafkaAppender(String name, Filter filter, Layout<?> layout, int queueBytes, Transport transport) {
    super(name, filter, layout, queueBytes, transport);
  }

  /** Each Property is a setting of the producer. */
  @PluginFactory
  public static KafkaAppender create(
      @PluginAttribute("name") String name,
      @PluginAttribute("brokers") String brokers,
      @PluginAttribute("topic") String topic,
      @PluginAttribute(value = "queueBytes", defaultInt = DEFAULT_QUEUE_BYTES) int queueBytes,
      @PluginElement("Properties") Property[] properties,
      @PluginElement("Layout") Layout<?> layout,
      @PluginElement("Filter") Filter filter) {
    if (brokers == null || topic == null) {
      LOGGER.error("Appender {} sends nothing, because it needs both brokers and topic", name);
      return null;
    }
    try {
      Class.forName("org.apache.kafka.clients.producer.KafkaProducer", false, KafkaAppender.class.getClassLoader());
    } catch (ClassNotFoundException | LinkageError e) {
      Health.fellBack("No lines go to Kafka, since Flink's lib/ has no kafka-clients jar for this Java", e);
      return null;
    }
    Map<String, String> producer = new HashMap<>();
    producer.put("bootstrap.servers", brokers);
    for (Property property : properties == null ? Property.EMPTY_ARRAY : properties) {
      producer.put(property.getName(), property.getValue());
    }
    Transport transport = new KafkaTransport(topic, Settings.PROCESS.process, producer);
    return new KafkaAppender(name, filter, layout, queueBytes, transport);
  }

  @Override
  public void append(LogEvent event) {
    // Our producer's lines would breed more of themselves. Those of a job's Kafka clients are welcome.
    boolean fromKafka = String.valueOf(event.getLoggerName()).startsWith("org.apache.kafka.");
    if (!fromKafka || !isOurs(String.valueOf(event.getThreadName()))) {
      super.append(event);
    }
  }

  private static boolean isOurs(String thread) {
    return thread.startsWith(Daemons.PREFIX) || thread.startsWith("kafka-producer-network-thread | " + Daemons.PREFIX);
  }
}
