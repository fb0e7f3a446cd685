package io.pagekeel.internal.endtoend.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.starter.fixture.WarehouseScenario;
import io.pagekeel.internal.testing.MockServer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RejectsCommandIT extends WarehouseScenario {
  private static final String STRICT =
      "create table items (id int primary key, tenant text, note varchar(12) unique check (note <>"
          + " 'bad'), at timestamptz)";

  @BeforeEach
  void tables() {
    db.items(200);
    db.execute("alter table items add at timestamptz not null default now()");
    warehouse.execute(STRICT);
    user.otherSections =
        "databases: {db: \"%s\", warehouse: \"%s\"}\ndatasets: {items: {database: db, table: items, changed_at: at, changed_at_margin: 1ms}}\n"
            .formatted(db.url(), warehouse.url());
  }

  @Test
  void theRowsThatARunSetAsideAreCountedAndListed() throws Exception {
    db.execute("update items set note = 'bad' where id <= 30");
    String job = "mode: incremental, to: {database: warehouse, table: items}";

    user.job("dataset: items", job + ", rejects: {max: 3}");
    assertThat(launch().exited(3).json().path("rejected").asInt()).isEqualTo(3);
    JsonNode listed = user.pagekeel("rejects", "job", "--json").succeeded().json().at("/rejects/0");
    assertThat(listed.path("table").asText() + listed.path("key"))
        .isEqualTo("public.items[\"10\"]");
    assertThat(listed.path("cause").asText()).contains("items_note_check");
  }

  @Test
  void aWebhooksReasonIsListedAndIsNotInTheHistory() {
    try (MockServer crm =
        new MockServer(
            request ->
                MockServer.Reply.of(
                    request.url().getPath().equals("/10") ? 409 : 204, "it is locked"))) {
      user.job(
          "dataset: items",
          "rejects: {max: 3}, to: {webhook: \""
              + crm.url()
              + "/{id}\", method: PUT, rejected: [409]}");

      assertThat(launch().exited(3).json().toString()).doesNotContain("is locked");
      assertThat(user.pagekeel("rejects", "job").succeeded().out())
          .contains("HTTP 409 to the row 10: it is locked");
      assertThat(
              user.pagekeel("rejects", "job", "--json")
                  .succeeded()
                  .json()
                  .at("/rejects/0/reason")
                  .asText())
          .isEqualTo("it is locked");
      assertThat(user.pagekeel("history", "job", "--json").succeeded().out())
          .doesNotContain("is locked");
    }
  }
}
