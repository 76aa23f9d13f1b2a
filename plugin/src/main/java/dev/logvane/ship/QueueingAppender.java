package dev.logvane.ship;

import dev.logvane.tags.ThreadState;
import java.util.concurrent.TimeUnit;
import org.apache.logging.log4j.core.Filter;
import org.apache.logging.log4j.core.Layout;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Property;

/** A log call only formats its line and queues it. It never waits, and a full queue drops and counts. */
abstract class QueueingAppender extends AbstractAppender {
  static final int DEFAULT_QUEUE_BYTES = 16 << 20;

  private final int queueBytes;
  private final Transport transport;
  private volatile Courier courier;

  QueueingAppender(String name, Filter filter, Layout<?> layout, int queueBytes, Transport transport) {
    super(name, filter, layout != null ? layout : RecordLayout.create(false), true, Property.EMPTY_ARRAY);
    this.queueBytes = queueBytes;
    this.transport = transport;
    // Threads inherit their tags only from a line of parents that goes back to here.
    ThreadState.current();
  }

  @Override
  public synchronized void start() {
    if (!isStarted()) {
      courier = Couriers.hire(transport, queueBytes);
      super.start();
    }
  }

  @Override
  public void append(LogEvent event) {
    if (courier.outbox.isFull() && !courier.outbox.makeRoomFor(event.getLevel(), courier::countDropped)) {
      courier.countDropped(1);
      return;
    }
    try {
      courier.outbox.add(event.getLevel(), getLayout().toByteArray(event));
    } catch (RuntimeException e) {
      courier.countDropped(1);
      throw e;
    }
  }

  @Override
  public synchronized boolean stop(long timeout, TimeUnit unit) {
    if (isStarted()) {
      Couriers.dismiss(courier);
    }
    return super.stop(timeout, unit);
  }
}
