package io.pagekeel.internal.starter.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    description =
        "Print shell completion for bash and zsh. Load it with: source <(pagekeel completion)",
    footer = "%nExample:%n  pagekeel completion > ~/.pagekeel-completion")
final class CompletionCommand implements Callable<Integer> {
  @Mixin CommonOptions options = new CommonOptions();

  @Override
  public Integer call() {
    Terminal.OUT.println(picocli.AutoComplete.bash("pagekeel", Main.commandLine(name -> true)));
    return ExitStatus.OK;
  }
}
