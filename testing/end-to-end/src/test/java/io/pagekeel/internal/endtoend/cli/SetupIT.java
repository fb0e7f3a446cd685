package io.pagekeel.internal.endtoend.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.starter.fixture.Scenario;
import io.pagekeel.internal.testing.Caller;
import io.pagekeel.internal.testing.Exports;
import io.pagekeel.internal.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SetupIT extends Scenario {
  @Test
  void initWritesWhatCheckAndServeAccept() throws IOException {
    db.items(3);
    db.execute(
        "create table keyless as table items",
        "create view shown as table items",
        "create table \"odd\n${NAME}: #\" (id int primary key)",
        "create table \"Items\" (id int primary key)");

    user.pagekeel("init", db.url()).succeeded();
    String yaml = Files.readString(user.file("pagekeel.yaml"));

    assertThat(yaml)
        .contains("# Left out: public.keyless has no primary key")
        .doesNotContain("admin-password");
    assertThat(user.pagekeel("init", db.url()).exited(2).err()).contains("exists already");
    assertThat(user.pagekeel("check").succeeded().out()).contains("accepted: main:", "4 datasets");
    try (Program server = user.start("serve", "--stdio", "--client", "agent")) {
      server
          .input()
          .write(
              (Caller.request("tools/call", Map.of("name", "list_items_2")) + "\r\n\nnot json\n")
                  .getBytes(UTF_8));
      server.input().close();
      Program.Result result = server.end().succeeded();

      assertThat(result.out().lines().map(Exports::json))
          .satisfiesExactly(
              page ->
                  assertThat(page.at("/result/structuredContent/items").findValuesAsText("id"))
                      .isEqualTo(itemIds()),
              error -> assertThat(error.at("/error/code").asInt()).isEqualTo(-32700));
      assertThat(Exports.json(result.err()).path("client").asText()).isEqualTo("agent");
    }
  }

  @Test
  void checkExitsOneOnAFaultInADatasetOrAJob() {
    db.items(3);
    user.configure(
        """
        databases: {db: "%s"}
        datasets: {items: {table: items, order: [note]}}
        jobs: {job: {from: {dataset: items, filters: {status: paid}}, to: {file: out.csv}}}
        """
            .formatted(db.reader()));

    assertThat(user.pagekeel("check").exited(1).out())
        .contains(
            "CREATE INDEX ON items (\"note\", \"id\");",
            "fault: job: dataset \"items\" has no filter");
  }
}
