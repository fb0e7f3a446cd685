package io.pagekeel.internal.activities.apis.listing;

import static io.pagekeel.internal.testing.Failures.assertFails;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.activities.apis.fixture.ListingScenario;
import io.pagekeel.internal.activities.apis.fixture.TestListing;
import io.pagekeel.internal.activities.engine.fixture.Stepper;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.files.proof.ExportVerifier;
import io.pagekeel.internal.activities.files.proof.StoredExport;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.testing.Duck;
import io.pagekeel.internal.testing.MockServer;
import io.pagekeel.internal.testing.Project;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Small replies share a row group. For a new version of their proof, record a folder with {@code
 * -Dgolden.record=row-groups-N}.
 */
class SharedRowGroupsTest extends ListingScenario {
  private static final int EMPTY_REPLY = 2;

  @AutoClose private final MockServer api = new MockServer(null);

  /** Each reply has two items, but for one that has none. Every third item has no name. */
  private void givenReplies(int count) {
    api.answerWith(
        request -> {
          int number = Integer.parseInt(requireNonNullElse(request.parameter("cursor"), "0"));
          ObjectNode reply = Json.MAPPER.createObjectNode();
          reply.put("cursor", number + 1 < count ? Integer.toString(number + 1) : null);
          ArrayNode items = reply.putArray("items");
          for (int id = 2 * number; id < 2 * number + 2 && number != EMPTY_REPLY; id++) {
            items.addObject().put("id", id).put("name", id % 3 == 0 ? null : "n" + id);
          }
          return MockServer.Reply.ok(reply.toString());
        });
    configure(
        TestListing.byCursor("/cursor", "cursor")
            .at(api.url())
            .items("/items")
            .toFile("out.parquet")
            .column("id", "/id", "bigint")
            .column("name", "/name"));
  }

  private void exports() {
    JobStatus status = runJob();
    assertThat(status.state()).as("%s", status.error()).isEqualTo(JobState.COMPLETED);
  }

  private void assertHasItemsOf(int replies) {
    assertThat(Duck.column("select concat(id, name) from '" + file("out.parquet") + "'"))
        .isEqualTo(
            IntStream.range(0, 2 * replies)
                .filter(id -> id / 2 != EMPTY_REPLY)
                .mapToObj(id -> id + (id % 3 == 0 ? "" : "n" + id))
                .toList());
    assertThat(verify(file("out.parquet")).pages()).isEqualTo(replies);
  }

  private static ExportVerifier.Verified verify(Path file) {
    return new StoredExport(new Location.OnDisk(file)).verify(SignatureVerifier.UNSIGNED);
  }

  @Test
  void aThousandRepliesAreOneRowGroup() {
    givenReplies(1003);

    exports();

    assertHasItemsOf(1003);
    assertThat(
            Duck.column(
                "select concat_ws(' ', row_group_num_rows, stats_min_value, stats_max_value) from"
                    + " parquet_metadata('"
                    + file("out.parquet")
                    + "') where path_in_schema = 'id'"))
        .containsExactly("2000 0 2001", "4 2002 2005");
  }

  @Test
  void aPublicationThatWasLostIsMadeAgainFromTheSameReplies() throws IOException {
    givenReplies(5);
    new Stepper(job(), false).copyAll().joinWithoutPublishing();

    exports();

    assertHasItemsOf(5);
    assertThat(api.requests).hasSize(5);
  }

  @Test
  void everyAlteredByteIsFound() throws IOException {
    givenReplies(4);
    exports();
    byte[] intact = Files.readAllBytes(file("out.parquet"));

    for (int at = 0; at < intact.length; at++) {
      byte[] altered = intact.clone();
      altered[at] ^= 1;
      Files.write(file("out.parquet"), altered);
      assertFails(ErrorCode.PROOF_INVALID, () -> verify(file("out.parquet")));
    }
  }

  @Test
  @EnabledIfSystemProperty(named = "golden.record", matches = ".+")
  void record() throws IOException {
    givenReplies(4);
    exports();

    Path recording =
        Files.createDirectory(Project.GOLDEN.resolve(System.getProperty("golden.record")));
    for (String name : List.of("out.parquet", "out.parquet.proof")) {
      Files.copy(file(name), recording.resolve(name));
    }
  }

  @Test
  void aRecordedProofOfVersion3Holds() {
    assertThat(verify(Project.GOLDEN.resolve("row-groups-3/out.parquet")).rows()).isEqualTo(6);
  }
}
