package io.pagekeel.internal.starter.demo;

import io.pagekeel.internal.storage.DurableFiles;
import io.pagekeel.internal.throwaway.ThrowawayPostgres;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.function.Consumer;

/** An export and then two mirrors, on a throwaway PostgreSQL. */
public final class Demo {
  private Demo() {}

  /**
   * Runs commands through {@code main}, and tells the story to {@code audience}. Returns whether
   * everything went as promised.
   */
  public static boolean run(Class<?> main, Consumer<String> audience)
      throws IOException, SQLException, InterruptedException {
    Path folder = Files.createTempDirectory("pagekeel-demo");
    DemoRunner runner = new DemoRunner(main, folder, audience);
    try (EmbeddedPostgres postgres = ThrowawayPostgres.start()) {
      Invoices invoices = Invoices.create(postgres.getPostgresDatabase());
      runner.say(
          "Started a throwaway PostgreSQL %s (%s) with %,d invoices.",
          invoices.version(),
          ThrowawayPostgres.installed().isPresent() ? "this machine's build" : "the bundled build",
          Invoices.COUNT);

      String url = postgres.getJdbcUrl("postgres", "postgres");
      boolean kept =
          new ExportDemo(runner).run(url, invoices)
              && new MirrorDemo(runner, postgres).run(url)
              && new TransfersDemo(runner, postgres).run();
      audience.accept(kept ? "Every row arrived exactly once." : "FAILED: see above.");
      return kept;
    } finally {
      DurableFiles.deleteTree(folder);
    }
  }
}
