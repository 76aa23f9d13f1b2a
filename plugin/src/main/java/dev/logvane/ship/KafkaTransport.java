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
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** One record a line, under one key so that they stay in order. The only class that needs kafka-clients. */
final class KafkaTransport implements Transport {
  /** The producer goes on trying after this, and the courier gets to say why lines are waiting. */
  private static final long RECEIPT_MILLIS = 2000;

  private static final String LOGIN_REFUSED = "Authentication failed; check the appender's credentials";

  private final Map<String, Object> settings = new HashMap<>();
  private final String topic;
  private final byte[] key;
  private final Object route;

  /** For each line of the present batch that has been tried. Null where sending threw. */
  private final List<Future<?>> receipts = new ArrayList<>();

  private Producer<byte[], byte[]> producer;
  /** Of the present producer. */
  private boolean hasDelivered;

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
    for (int at = 0; at < batch.size(); at++) {
      if (at == receipts.size()) {
        receipts.add(null);
      }
      if (needsSending(receipts.get(at))) {
        receipts.set(at, send(batch.get(at)));
        // It fails at once while no broker has answered, or has let this producer in.
        if (receipts.get(at).isDone()) {
          await(receipts.get(at));
        }
      }
    }
    int refused = 0;
    for (Future<?> receipt : receipts) {
      refused += await(receipt) ? 0 : 1;
    }
    receipts.clear();
    return refused;
  }

  private static boolean needsSending(Future<?> receipt) throws InterruptedException {
    try {
      if (receipt != null && receipt.isDone()) {
        receipt.get();
      }
      return receipt == null;
    } catch (ExecutionException e) {
      return !isOfTheLine(e.getCause());
    }
  }

  /** False for a line that is refused for good. Any other failure is thrown, so that it is tried again. */
  private boolean await(Future<?> receipt) throws IOException, InterruptedException {
    try {
      receipt.get(RECEIPT_MILLIS, TimeUnit.MILLISECONDS);
      hasDelivered = true;
      return true;
    } catch (ExecutionException e) {
      if (isOfTheLine(e.getCause())) {
        return false;
      }
      boolean isTimeout = e.getCause() instanceof RetriableException;
      throw isTimeout && isLoginRefused() ? new IOException(LOGIN_REFUSED) : new IOException(e.getCause());
    } catch (TimeoutException e) {
      IOException failure = new IOException(isLoginRefused() ? LOGIN_REFUSED : "No broker answers");
      // A producer that was refused as it asked for its id never asks again, and so never sends.
      if (!hasDelivered && metric("failed-authentication-total") > 0) {
        close();
      }
      throw failure;
    }
  }

  /** All else, such as a refused password or a missing right, is mended without changing the line. */
  private static boolean isOfTheLine(Throwable failure) {
    return failure instanceof RecordTooLargeException
        || failure instanceof RecordBatchTooLargeException
        || failure instanceof InvalidRecordException
        || failure instanceof InvalidTimestampException;
  }

  /** Most refusals reach a sender only as a timeout. */
  private boolean isLoginRefused() {
    return metric("failed-authentication-rate") > 0;
  }

  private double metric(String name) {
    return producer.metrics().values().stream()
        .filter(metric -> metric.metricName().name().equals(name))
        .mapToDouble(metric -> ((Number) metric.metricValue()).doubleValue())
        .sum();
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

  @Override
  public void close() {
    if (producer != null) {
      producer.close(Duration.ZERO);
      producer = null;
      hasDelivered = false;
    }
  }
}
