package dev.logvane.examples.pricing;

import com.googlecode.aviator.AviatorEvaluator;
import com.googlecode.aviator.Expression;
import dev.logvane.AviatorPrints;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;

/** Runs a pipeline author's script, whose value is the basket's new price. */
final class ScriptNode extends RichMapFunction<Basket, Basket> {
  private static final long serialVersionUID = 1L;

  private final String source;
  private transient Expression script;

  ScriptNode(String source) {
    this.source = source;
  }

  @Override
  public void open(OpenContext context) {
    // The one line that turns the scripts' prints into debug lines.
    AviatorPrints.toDebugLog(AviatorEvaluator.getInstance());
    script = AviatorEvaluator.compile(source);
  }

  @Override
  public Basket map(Basket basket) {
    Object cents =
        script.execute(
            script.newEnv(
                "id", basket.id(),
                "tier", basket.tier(),
                "items", basket.items(),
                "cents", basket.cents()));
    return basket.costing(((Number) cents).longValue());
  }
}
