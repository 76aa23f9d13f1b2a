package dev.logvane.tags;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.logvane.core.JsonObject;
import dev.logvane.support.Await;
import dev.logvane.support.Logging;
import dev.logvane.support.MockLogvane;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamConfig;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class FallbackTest {
  private static final MockLogvane LOGVANE = Logging.toMock();

  @Test
  void aChainThatCannotBeReadStillRunsAndSaysSoOnce() throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.setParallelism(2);
    env.fromSequence(1, 20).transform("odd", Types.LONG, new Unreadable());
    env.execute();
    Await.until(() -> !LOGVANE.saying("Lines are tagged with their chain and not").isEmpty());
    Logging.drain(LOGVANE);

    List<JsonObject> lines = LOGVANE.saying("still running");
    assertEquals(20, lines.size());
    for (JsonObject line : lines) {
      assertEquals(32, line.string("vertex").length());
      assertNull(line.number("operator"));
    }
    assertEquals(1, LOGVANE.saying("Lines are tagged with their chain and not").size());
    LOGVANE.switchOn("'targets':[]");
    assertTrue(LOGVANE.lastPoll.string("problem").contains("not their operator"));
  }

  /** Stands for a Flink whose private fields have changed. */
  private static final class Unreadable extends AbstractStreamOperator<Long>
      implements OneInputStreamOperator<Long, Long> {
    private static final long serialVersionUID = 1L;

    @Override
    public void setup(StreamTask<?, ?> task, StreamConfig settings, Output<StreamRecord<Long>> next) {
      super.setup(task, settings, next);
      config =
          new StreamConfig(settings.getConfiguration()) {
            private static final long serialVersionUID = 1L;

            @Override
            public Integer getVertexID() {
              throw new NoSuchMethodError("getVertexID");
            }
          };
    }

    @Override
    public void processElement(StreamRecord<Long> record) {
      LoggerFactory.getLogger(Unreadable.class).info("still running");
    }
  }
}
