package io.pagekeel.internal.starter.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pagekeel.internal.activities.files.export.ExportFile;
import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.endpoint.EndpointSettings;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.dataset.Masking;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.endpoint.keys.MaskSecret;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.wiring.DatasetReference;
import io.pagekeel.internal.starter.wiring.JobSpec;
import io.pagekeel.internal.starter.wiring.LedgerSpec;
import io.pagekeel.internal.starter.wiring.Mode;
import io.pagekeel.internal.workflows.JobId;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A command's job must keep the identity under which earlier releases stored its progress. */
class CommandConfigTest {
  private static final String SOURCE = "postgres://me@127.0.0.1/shop";
  private static final String TARGET = "postgres://me@127.0.0.1/warehouse";

  @TempDir Path home;

  private Config build(CommandConfig flags) {
    return flags.build(home, Map.of("NAME", "expanded"), note -> {});
  }

  @Test
  void anExportHasTheLedgerOfItsFileWhateverItsNameHolds() {
    for (String file :
        List.of("out.csv", "{table}/{time}.csv", "{date}.csv", "a?date=2026-01-31&b=c.csv")) {
      JobId id = JobId.of(file);
      JobsConfig jobs =
          build(
                  new CommandConfig("export", id, "odd name", SOURCE)
                      .dataset("table", "\"Odd name\"")
                      .to("file", file))
              .jobs();
      ExportFile expected =
          ExportFile.of(Path.of(""), file, ExportFile.Options.USUAL).ofTable("\"Odd name\"");

      assertThat(jobs.ledger(id))
          .isEqualTo(new LedgerSpec.InStore(expected.ledgerFolder(), file, home));
      JobSpec job = jobs.spec(file);
      assertThat(job.mode()).isInstanceOf(Mode.Full.class);
      assertThat(job.definition().parts()).isEmpty();
      assertThat(job.from())
          .isEqualTo(
              new DatasetReference.Hosted(
                  new Identity("export", null, null, true), "odd name", Map.of(), Set.of()));
    }
  }

  @Test
  void aFlagReadsNoVariablesAndItsEndpointHasPrivateLimits() {
    EndpointSettings endpoint =
        build(
                new CommandConfig("export", JobId.of("out.csv"), "items", SOURCE)
                    .dataset("table", "\"${NAME}\"")
                    .dataset("consistency", Consistency.BOUNDED))
            .endpoint()
            .settings();

    assertThat(endpoint.datasets())
        .containsExactly(
            DatasetSpec.of(
                    "items",
                    "source",
                    "\"${NAME}\"",
                    List.of(),
                    List.of(),
                    List.of(),
                    Consistency.BOUNDED)
                .narrowedTo(
                    new DatasetSpec.Subset(
                        null, List.of(), new Masking(Map.of(), new MaskSecret(home)))));
    assertThat(endpoint.limits()).isEqualTo(EndpointSettings.Limits.PRIVATE);
  }

  @Test
  void aSyncHasTheLedgerOfWhatItSelects() {
    JobId id = JobId.of("sync");
    JobsConfig jobs =
        build(
                new CommandConfig("sync", id, "sync", SOURCE)
                    .dataset("tables", List.of("public.*"))
                    .job("mode", "mirror")
                    .targetDatabase(TARGET)
                    .to("schema", "copy"))
            .jobs();

    assertThat(((LedgerSpec.OfGroup) jobs.ledger(id)).selection())
        .isEqualTo(Digests.id("shop", Parsers.tablePatterns("public.*"), List.of(), "copy"));
  }

  @Test
  void anErrorNamesTheFlag() {
    CommandConfig flags =
        new CommandConfig("sync", JobId.of("sync"), "sync", SOURCE).dataset("tables", List.of(","));

    assertThatThrownBy(() -> build(flags)).hasMessage("--tables is empty");
  }
}
