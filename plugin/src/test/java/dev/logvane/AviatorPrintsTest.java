package dev.logvane;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.googlecode.aviator.AviatorEvaluator;
import com.googlecode.aviator.AviatorEvaluatorInstance;
import com.googlecode.aviator.EvalMode;
import com.googlecode.aviator.Expression;
import dev.logvane.support.Logging;
import dev.logvane.support.MockLogvane;
import java.io.ByteArrayOutputStream;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.slf4j.MDC;

class AviatorPrintsTest {
  private static final MockLogvane LOGVANE = Logging.toMock();
  private static final String SCRIPT =
      "print('a {}'); println(x + 1); p(nil); println(); map(seq.list(7, 8), println); x * 2";

  @ParameterizedTest
  @EnumSource(EvalMode.class)
  void printsAreDebugLinesThatObeyTheSwitch(EvalMode mode) {
    AviatorEvaluatorInstance aviator = AviatorPrints.toDebugLog(AviatorEvaluator.newInstance(mode));
    AviatorPrints.toDebugLog(aviator);
    Expression script = aviator.compile(SCRIPT);
    MDC.put("where", mode + ".1");

    assertEquals(2L, script.execute(script.newEnv("x", 1)));
    LOGVANE.switchOn("'targets':[{'run':'" + mode + "'}]");
    assertEquals(4L, script.execute(script.newEnv("x", 2)));
    MDC.clear();

    Logging.drain(LOGVANE);
    assertEquals(
        "DEBUG a {}, DEBUG 3, DEBUG null, DEBUG 7, DEBUG 8",
        LOGVANE.records(line -> (mode + ".1").equals(line.string("where"))).stream()
            .map(line -> line.string("level") + " " + line.string("message"))
            .collect(Collectors.joining(", ")));
  }

  @Test
  void printingToAStreamIsLeftAlone() {
    Expression script = AviatorPrints.toDebugLog(AviatorEvaluator.newInstance()).compile("print(out, 'kept')");
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    script.execute(script.newEnv("out", out));
    assertEquals("kept", out.toString());
  }

  @Test
  void anythingButAnEvaluatorIsRefused() {
    assertThrows(IllegalArgumentException.class, () -> AviatorPrints.toDebugLog("script"));
  }
}
