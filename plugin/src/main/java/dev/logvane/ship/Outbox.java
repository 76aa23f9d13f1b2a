package dev.logvane.ship;

import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.apache.logging.log4j.Level;

/**
 * Lines that wait to be sent, bounded in bytes. Many threads add and never wait; one takes. When it is
 * full, lines of the lowest level give way to graver ones.
 */
final class Outbox {
  /** An array's header, a Line and a queue's node. */
  private static final int OVERHEAD_BYTES = 72;

  /** The lowest level of each rank. */
  private static final Level[] RANKS = {Level.ALL, Level.DEBUG, Level.INFO, Level.WARN, Level.ERROR};

  /** Lines that are being sent cannot give way, so they are a small part of all. */
  final long batchBytes;

  private final List<Deque<Line>> byRank = new ArrayList<>();
  private final AtomicLong added = new AtomicLong();
  private final AtomicLong used = new AtomicLong();
  private final long capacity;

  private static final class Line {
    /** Puts the lines of all ranks back in order. */
    final long number;

    final byte[] text;

    Line(long number, byte[] text) {
      this.number = number;
      this.text = text;
    }
  }

  Outbox(long capacity) {
    this.capacity = capacity;
    batchBytes = Math.min(Courier.MAX_BATCH_BYTES, capacity / 4);
    for (int rank = 0; rank < RANKS.length; rank++) {
      byRank.add(new ConcurrentLinkedDeque<>());
    }
  }

  /** The last line to get in may go over, so that a caller can ask before it formats one. */
  boolean isFull() {
    return used.get() >= capacity;
  }

  /** True only once all that was taken has been released too. */
  boolean isEmpty() {
    return used.get() == 0;
  }

  /** Drops the newest lines of lower levels, the lowest first, and says whether that made room. */
  boolean makeRoomFor(Level level, LongConsumer countDropped) {
    for (Deque<Line> lower : byRank.subList(0, rankOf(level))) {
      for (Line line = lower.pollLast(); line != null; line = lower.pollLast()) {
        countDropped.accept(1);
        // Asking again afterwards could find the room taken by a line that matters less.
        if (used.addAndGet(-sizeOf(line.text)) < capacity) {
          return true;
        }
      }
    }
    return false;
  }

  void add(Level level, byte[] line) {
    used.addAndGet(sizeOf(line));
    byRank.get(rankOf(level)).add(new Line(added.getAndIncrement(), line));
  }

  /** The oldest lines. They take up room until they are released. */
  List<byte[]> take() {
    // A line that comes during the search could be seen without the one that its thread logged before it.
    long end = added.get();
    List<byte[]> batch = new ArrayList<>();
    long room = batchBytes;
    while (true) {
      Line oldest = null;
      Deque<Line> itsQueue = null;
      for (Deque<Line> queue : byRank) {
        Line first = queue.peekFirst();
        if (first != null && first.number < (oldest == null ? end : oldest.number)) {
          oldest = first;
          itsQueue = queue;
        }
      }
      if (oldest == null || (oldest.text.length > room && !batch.isEmpty())) {
        return batch;
      }
      // It may just have been dropped.
      if (itsQueue.removeFirstOccurrence(oldest)) {
        batch.add(oldest.text);
        room -= oldest.text.length;
      }
    }
  }

  void release(List<byte[]> batch) {
    used.addAndGet(-batch.stream().mapToLong(Outbox::sizeOf).sum());
  }

  int waiting() {
    return byRank.stream().mapToInt(Deque::size).sum();
  }

  private static long sizeOf(byte[] line) {
    return line.length + OVERHEAD_BYTES;
  }

  private static int rankOf(Level level) {
    int rank = RANKS.length - 1;
    while (rank > 0 && !level.isMoreSpecificThan(RANKS[rank])) {
      rank--;
    }
    return rank;
  }
}
