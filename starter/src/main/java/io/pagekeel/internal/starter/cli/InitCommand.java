package io.pagekeel.internal.starter.cli;

import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.config.ConfigKeys;
import io.pagekeel.internal.starter.config.Secrets;
import io.pagekeel.internal.starter.setup.GeneratedConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Write a configuration from a database's catalogue.",
    footer = "%nExample:%n  pagekeel init postgres://reader@localhost/shop")
final class InitCommand implements Callable<Integer> {
  private static final String SCHEMA_FILE = "pagekeel.schema.json";

  @Parameters(paramLabel = "URL", description = "postgres://user@host:port/database")
  String url = "";

  @Option(
      names = "--to",
      paramLabel = "URL",
      description = "Add a job that mirrors every table to this database.")
  @Nullable String target;

  @Mixin CommonOptions options = new CommonOptions();

  @Override
  public Integer call() {
    Path file = options.file();
    if (Files.exists(file)) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          file + " exists already",
          "Move it away, or name a file in another folder with --config.");
    }
    Optional<String> to = Optional.ofNullable(target).map(String::strip);
    to.ifPresent(CommonOptions::databaseUrl);
    GeneratedConfig config = GeneratedConfig.from(CommonOptions.databaseUrl(url), to.isPresent());
    Secrets secrets = new Secrets(options.home());
    String yaml =
        config.yaml(
            secrets.add("PAGEKEEL_DATABASE_URL", url.strip()),
            secrets.add("PAGEKEEL_AGENT_TOKEN", Digests.randomHex(32)),
            to.map(text -> secrets.add("PAGEKEEL_TARGET_URL", text)));
    try {
      Files.writeString(
          file,
          "# yaml-language-server: $schema=" + SCHEMA_FILE + "\n" + yaml,
          StandardOpenOption.CREATE_NEW);
      Files.writeString(file.resolveSibling(SCHEMA_FILE), ConfigKeys.schema());
    } catch (IOException e) {
      throw PagekeelException.storage(file, e);
    }
    Terminal.OUT.println(
        options.json
            ? Json.write(
                Map.of(
                    "file",
                    file.toString(),
                    "datasets",
                    config.served(),
                    "left_out",
                    config.leftOut()))
            : "Wrote "
                + file
                + " with "
                + Terminal.count(config.served(), "dataset", "datasets")
                + (config.leftOut() == 0
                    ? ""
                    : ", and the reasons for leaving out " + config.leftOut() + " more")
                + ".\nThe database URL and the agent's token are in "
                + secrets.file()
                + ".\nNext: pagekeel check, then pagekeel "
                + (to.isPresent() ? "run mirror" : "serve"));
    return ExitStatus.OK;
  }
}
