package io.pagekeel.internal.starter.cli;

import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.starter.demo.Demo;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    description =
        "Export a changing table through an expired cursor and a kill -9, and mirror it, on a"
            + " throwaway PostgreSQL.",
    footer = "%nExample:%n  pagekeel demo")
final class DemoCommand implements Callable<Integer> {
  @Mixin CommonOptions options = new CommonOptions();

  @Override
  public Integer call() throws Exception {
    boolean equal = Demo.run(Main.class, (options.json ? Terminal.ERR : Terminal.OUT)::println);
    if (options.json) {
      Terminal.OUT.println(Json.write(Map.of("equal", equal)));
    }
    return equal ? ExitStatus.OK : ExitStatus.FAILED;
  }
}
