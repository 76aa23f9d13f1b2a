package dev.logvane.ship;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/** Lines that wait to be sent, bounded in bytes. Many threads add and never wait; one takes. */
final class Outbox {
  /** An array's header and a queue's node. */
  private static final int OVERHEAD_BYTES = 48;

  private final Queue<byte[]> lines = new ConcurrentLinkedQueue<>();
  private final AtomicLong used = new AtomicLong();
  private final long capacity;

  Outbox(long capacity) {
    this.capacity = capacity;
  }

  /** The last line to get in may go over, so that a caller can ask before it formats one. */
  boolean isFull() {
    return used.get() >= capacity;
  }

  /** True only once all that was taken has been released too. */
  boolean isEmpty() {
    return used.get() == 0;
  }

  void add(byte[] line) {
    used.addAndGet(line.length + OVERHEAD_BYTES);
    lines.add(line);
  }

  /** The oldest lines. They take up room until they are released. */
  List<byte[]> take(int maxBytes) {
    List<byte[]> batch = new ArrayList<>();
    long bytes = 0;
    for (byte[] line = lines.peek(); line != null; line = lines.peek()) {
      bytes += line.length;
      if (bytes > maxBytes && !batch.isEmpty()) {
        break;
      }
      batch.add(lines.remove());
    }
    return batch;
  }

  void release(List<byte[]> batch) {
    used.addAndGet(-batch.stream().mapToLong(line -> line.length + OVERHEAD_BYTES).sum());
  }

  int waiting() {
    return lines.size();
  }
}
