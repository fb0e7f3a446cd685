package io.pagekeel.internal.starter.demo;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.FormatMethod;
import io.pagekeel.internal.contract.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the demo's commands, each in a process of its own, and tells what happens. */
final class DemoRunner {
  private final Class<?> main;
  private final Path folder;
  private final Consumer<String> audience;
  private volatile @Nullable Process latest;

  DemoRunner(Class<?> main, Path folder, Consumer<String> audience) {
    this.main = main;
    this.folder = folder;
    this.audience = audience;
  }

  Path folder() {
    return folder;
  }

  /** The command that is under way. */
  ProcessHandle command() {
    return requireNonNull(latest).toHandle();
  }

  /** Runs a command, and returns its result. */
  JsonNode pagekeel(String... arguments) throws IOException, InterruptedException {
    return result(start(arguments));
  }

  Process start(String... arguments) throws IOException {
    List<String> line =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                Path.of(System.getProperty("java.class.path")).toAbsolutePath().toString(),
                main.getName()));
    line.addAll(List.of(arguments));
    line.add("--json");
    ProcessBuilder builder =
        new ProcessBuilder(line)
            .directory(folder.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    // The demo leaves nothing on the user's Temporal server.
    builder.environment().keySet().removeIf(name -> name.startsWith("TEMPORAL_"));
    builder.environment().remove("PAGEKEEL_HOME");
    builder.environment().put("TEMPORAL_CONFIG_FILE", folder.resolve("none.toml").toString());
    Process process = builder.start();
    latest = process;
    return process;
  }

  /** Waits for a command to end. */
  static JsonNode result(Process process) throws IOException, InterruptedException {
    byte[] result = process.getInputStream().readAllBytes();
    process.waitFor();
    return Json.MAPPER.readTree(result);
  }

  @FormatMethod
  void say(String format, Object... arguments) {
    audience.accept(String.format(Locale.ROOT, format, arguments));
  }
}
