package dev.logvane.debug;

import dev.logvane.core.Daemons;
import dev.logvane.core.Health;
import dev.logvane.core.JsonObject;
import dev.logvane.core.JsonWriter;
import dev.logvane.core.Server;
import dev.logvane.core.Settings;
import dev.logvane.tags.RunningTask;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** Asks Logvane for the switches, and tells it how this process is. One runs for the life of the JVM. */
final class Poller {
  private static final long TICK_MILLIS = 250;
  private static final int TICKS_PER_DROP_REPORT = 8;
  private static final long MIN_BACKOFF_MILLIS = 50;
  /** Short, so that switches work again within a second of the server's return. */
  private static final long MAX_BACKOFF_MILLIS = 800;

  private static final long REFUSED_BACKOFF_MILLIS = 5000;
  private static final long COMPLAIN_AFTER = TimeUnit.SECONDS.toNanos(30);

  private static final AtomicBoolean STARTED = new AtomicBoolean();

  private final Settings settings;
  private final Server server;
  private String version = "";
  private volatile Set<String> reportedJobs;

  private Poller(Settings settings) {
    this.settings = settings;
    server = new Server(settings.url, settings.token);
  }

  static void startOnce(Settings settings) {
    if (settings.url != null && STARTED.compareAndSet(false, true)) {
      Poller poller = new Poller(settings);
      Daemons.start("logvane-poll", poller::pollForEver);
      Daemons.start("logvane-switches", poller::tickForEver);
    }
  }

  private void pollForEver() {
    long backoff = MIN_BACKOFF_MILLIS;
    long lastAnswer = System.nanoTime();
    boolean complained = false;
    while (true) {
      try {
        // A server that neither holds the poll nor has news must not make this spin.
        Daemons.pause(poll() ? 0 : MIN_BACKOFF_MILLIS);
        backoff = MIN_BACKOFF_MILLIS;
        lastAnswer = System.nanoTime();
        complained = false;
      } catch (IOException | RuntimeException | OutOfMemoryError e) {
        // The next server may count its versions afresh.
        version = "";
        boolean refused = e instanceof Server.Refusal && ((Server.Refusal) e).status < 500;
        if (!complained && (refused || System.nanoTime() - lastAnswer > COMPLAIN_AFTER)) {
          complained = true;
          Health.warn("Cannot ask Logvane for debug switches, and will keep trying: " + e);
        }
        Daemons.pause(refused ? REFUSED_BACKOFF_MILLIS : backoff);
        backoff = Math.min(backoff * 2, MAX_BACKOFF_MILLIS);
      }
    }
  }

  /** Returns whether there was news. */
  private boolean poll() throws IOException {
    Set<String> jobs = RunningTask.jobs();
    reportedJobs = jobs;
    String jar = Poller.class.getPackage().getImplementationVersion();
    JsonWriter request =
        new JsonWriter()
            .string("cluster", settings.cluster != null ? settings.cluster : "")
            .string("process", settings.process)
            .string("role", settings.role.wireName)
            .string("jar", jar != null ? jar : "unknown")
            .string("version", version)
            .strings("jobs", jobs)
            .strings("applied", Switchboard.ids())
            .string("problem", Health.problem())
            .number("dropped", Health.DROPPED.sum());
    JsonObject reply = JsonObject.parse(server.postJson("debug/poll", request.finish()));
    String latest = reply.string("version");
    if (latest == null) {
      throw new IOException("the reply is not Logvane's");
    }
    Switchboard.replace(reply.list(JsonObject.class, "switches"));
    boolean isNews = !latest.equals(version);
    version = latest;
    return isNews;
  }

  /** Apart from the poll, which can hang while a switch runs out. */
  private void tickForEver() {
    for (long tick = 0; ; tick++) {
      Daemons.pause(TICK_MILLIS);
      try {
        Switchboard.removeEnded();
        if (tick % TICKS_PER_DROP_REPORT == 0) {
          Switchboard.reportDrops();
        }
        // The server counts "applied on 2 of 3" by these, and would hold the old answer for seconds.
        if (reportedJobs != null && !reportedJobs.equals(RunningTask.jobs())) {
          reportedJobs = null;
          server.abort();
        }
      } catch (RuntimeException | OutOfMemoryError e) {
        // Switches must go on ending, and the next tick does all of this again.
      }
    }
  }
}
