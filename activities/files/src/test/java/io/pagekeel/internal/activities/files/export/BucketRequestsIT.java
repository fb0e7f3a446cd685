package io.pagekeel.internal.activities.files.export;

import static io.pagekeel.internal.testing.Failures.assertFails;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.engine.fixture.Stepper;
import io.pagekeel.internal.activities.engine.job.PageErrorChecks;
import io.pagekeel.internal.activities.files.fixture.ExportScenario;
import io.pagekeel.internal.activities.files.fixture.TestExport;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.endpoint.fixture.TestDataset;
import io.pagekeel.internal.testing.StoreProxy;
import io.pagekeel.internal.testing.TestBucket;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.PageOutcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Counts the requests that each further page of an export costs. */
class BucketRequestsIT extends ExportScenario {
  /** Between the same powers of two, so that the search for the last page takes the same steps. */
  private static final int FEW_PAGES = 17;

  private static final int MORE_PAGES = 31;

  @ParameterizedTest
  @ValueSource(strings = {"out.parquet", "out.csv", "out/part-{part}.jsonl"})
  void aPageCostsSixRequests(String name) {
    db.items(MORE_PAGES);
    // Larger than the beginning of an object, which is fetched for its receipt.
    db.execute(
        "update items set note = (select string_agg(md5(id || '-' || n), '')"
            + " from generate_series(1, 5000) n)");
    serve(TestDataset.table("items"));
    List<String> forMore = requestsOfExport(name, MORE_PAGES);

    db.execute("delete from items where id > " + FEW_PAGES * 10);
    List<String> forFew = requestsOfExport(name, FEW_PAGES);

    assertThat(forMore.size() - forFew.size())
        .as("%s against %s", kinds(forMore), kinds(forFew))
        .isEqualTo(6 * (MORE_PAGES - FEW_PAGES));
  }

  private static Map<String, Long> kinds(List<String> requests) {
    return requests.stream()
        .map(request -> request.replaceAll(" .*/|\\?.*|[0-9a-f]{32}|\\d+", " "))
        .collect(groupingBy(kind -> kind, TreeMap::new, counting()));
  }

  private List<String> requestsOfExport(String name, int pages) {
    TestBucket bucket = new TestBucket();
    List<String> requests = new CopyOnWriteArrayList<>();
    bucket.onRequest(
        request -> {
          requests.add(request);
          return StoreProxy.Fate.PASSES;
        });

    configure(TestExport.toFile(bucket.url(name)).pageSize(1).lanes(1));
    JobStatus status = runs();

    assertThat(status.totals().pages()).isEqualTo(pages);
    assertThat(status.last().asOf()).isNotNull();
    return requests;
  }

  @Test
  void storedErrorsAreCheckedAtFirstAndAfterAFailure() {
    db.items(4);
    export(TestDataset.table("items"), TestExport.toFile("out.csv").pageSize(1).lanes(1));
    Stepper run = open(false).copy(1);
    PageErrorChecks checks = new PageErrorChecks();
    List<Boolean> checked = new ArrayList<>();
    PageErrorChecks.Step succeeds =
        checksErrors -> {
          checked.add(checksErrors);
          return new PageOutcome.Committed(run.at);
        };
    PageErrorChecks.Step fails =
        checksErrors -> {
          throw ErrorCode.UNAVAILABLE.error("away", "Try again.");
        };

    checks.around(run.job, run.pass.ref(), run.at, succeeds);
    checks.around(run.job, run.pass.ref(), run.at, succeeds);
    assertFails(ErrorCode.UNAVAILABLE, () -> checks.around(run.job, run.pass.ref(), run.at, fails));
    checks.around(run.job, run.pass.ref(), run.at, succeeds);

    assertThat(checked).containsExactly(true, false, true);
  }
}
