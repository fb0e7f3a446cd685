package io.pagekeel.internal.starter.cli;

import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    description = "Print the public keys, or start signing with a new key.",
    footer = "%nExample:%n  pagekeel keys rotate")
final class KeysCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "ACTION",
      description =
          "public: print the JWKS that readers should trust. rotate: sign with a new key from now"
              + " on.")
  Action action = Action.PUBLIC;

  @Mixin CommonOptions options = new CommonOptions();

  enum Action {
    PUBLIC,
    ROTATE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Override
  public Integer call() {
    KeyRing keys = new KeyRing(options.home());
    if (action == Action.PUBLIC) {
      Terminal.OUT.println(Json.write(keys.publicKeys()));
    } else {
      keys.rotate();
      Terminal.OUT.println(
          options.json
              ? Json.write(Map.of("kid", keys.currentId()))
              : "Now signing with key "
                  + keys.currentId()
                  + ". Older proofs still hold.\n"
                  + "Refresh each trust file with \"pagekeel keys public\".");
    }
    return ExitStatus.OK;
  }
}
