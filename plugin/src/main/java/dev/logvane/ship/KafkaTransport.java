package dev.logvane.ship;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.logvane.core.Daemons;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** One record a line, under one key so that they stay in order. The only class that needs kafka-clients. */
final class KafkaTransport implements Transport {
  private final Map<String, Object> settings = new HashMap<>();
  private final String topic;
  private final byte[] key;
  private final Object route;

  /** For the lines of the present batch that the producer has taken. */
  private final List<Future<?>> receipts = new ArrayList<>();

  private Producer<byte[], byte[]> producer;

  KafkaTransport(String topic, String key, Map<String, String> overrides) {
    this.topic = topic;
    this.key = key.getBytes(UTF_8);
    route = Arrays.asList(topic, overrides);
    settings.put("client.id", Daemons.PREFIX + UUID.randomUUID());
    // Only the producer can retry without writing a line twice, so it never gives up.
    settings.put("delivery.timeout.ms", Integer.MAX_VALUE);
    settings.put("max.block.ms", 2000);
    settings.put("reconnect.backoff.max.ms", 5000);
    settings.put("buffer.memory", 2L * Courier.MAX_BATCH_BYTES);
    settings.put("batch.size", 128 << 10);
    settings.put("linger.ms", 5);
    settings.putAll(overrides);
  }

  @Override
  public String destination() {
    return "Kafka";
  }

  @Override
  public Object route() {
    return route;
  }

  @Override
  public int deliver(List<byte[]> batch) throws IOException, InterruptedException {
    if (producer == null) {
      producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }
    while (receipts.size() < batch.size()) {
      Future<?> receipt = send(batch.get(receipts.size()));
      Throwable failure = receipt.isDone() ? failureOf(receipt) : null;
      if (failure instanceof RetriableException) {
        // No broker has answered yet, so the producer did not take the line.
        throw new IOException(failure.getMessage(), failure);
      }
      receipts.add(receipt);
    }
    int refused = 0;
    for (Future<?> receipt : receipts) {
      refused += failureOf(receipt) == null ? 0 : 1;
    }
    receipts.clear();
    return refused;
  }

  private Future<?> send(byte[] line) {
    try {
      return producer.send(new ProducerRecord<>(topic, key, line));
    } catch (RuntimeException e) {
      // A producer that throws is beyond repair. The next try makes another.
      close();
      throw e;
    }
  }

  private static Throwable failureOf(Future<?> receipt) throws InterruptedException {
    try {
      receipt.get();
      return null;
    } catch (ExecutionException e) {
      return e.getCause();
    }
  }

  @Override
  public void close() {
    if (producer != null) {
      producer.close(Duration.ZERO);
      producer = null;
    }
  }
}
