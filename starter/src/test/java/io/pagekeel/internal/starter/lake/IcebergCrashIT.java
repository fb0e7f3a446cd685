package io.pagekeel.internal.starter.lake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.collect.Streams;
import io.pagekeel.internal.activities.files.export.FileGroupJob;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.testing.Duck;
import io.pagekeel.internal.testing.Program;
import io.pagekeel.internal.testing.StoreProxy;
import io.pagekeel.internal.testing.TestBucket;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.StartRequest;
import io.pagekeel.internal.workflows.TableStatus;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A lake in a bucket, whose runs stop, stall and race at each of their writes. */
class IcebergCrashIT extends IcebergScenario {
  private final TestBucket bucket = new TestBucket();

  @BeforeEach
  void twoTables() {
    db.items(12);
    db.execute("create table other (like items including all)", "insert into other table items");
    lake = bucket.url("lake");
    mirror("", ", keep_snapshots: 1h", "");
  }

  private static boolean isCommitWork(String request) {
    return request.startsWith("PUT")
        && request.matches(".*/(public/.*|ledger.json|staged.json|published.json)");
  }

  private void change(int round) {
    db.execute(
        "update items set note = '" + round + "' where id = 10",
        "update other set note = '" + round + "' where id = 120");
  }

  private void assertAllEqual() {
    bucket.onRequest(request -> StoreProxy.Fate.PASSES);
    for (String name : List.of("items", "other")) {
      String row = "id || ' ' || note";
      List<String> copies =
          dataFiles(name).stream()
              .map(
                  file ->
                      bucket
                          .download(file.substring(bucket.url("").length()), user.folder)
                          .toString())
              .toList();
      assertThat(
              Duck.column(
                  "select " + row + " from read_parquet(['" + String.join("', '", copies) + "'])"))
          .containsExactlyInAnyOrderElementsOf(db.column("select " + row + " from " + name));
      assertThat(verified(name).rows()).isEqualTo(12);
      assertThat(
              Streams.stream(table(name).snapshots())
                  .map(snapshot -> snapshot.summary().get("pagekeel.as_of")))
          .doesNotHaveDuplicates()
          .isSorted();
    }
  }

  /**
   * A run that stalls stands for one that has crashed, until it wakes after a later run has ended.
   */
  @Test
  void aRunMayStallBeforeAnyWrite() throws Exception {
    sync();
    boolean hasStalled = true;
    for (int write = 1; hasStalled; write++) {
      change(write);
      AtomicInteger left = new AtomicInteger(write);
      CompletableFuture<Void> stalled = new CompletableFuture<>();
      CompletableFuture<Void> wakes = new CompletableFuture<>();
      bucket.onRequest(
          request -> {
            if (isCommitWork(request) && left.decrementAndGet() == 0) {
              stalled.complete(null);
              wakes.join();
            }
            return StoreProxy.Fate.PASSES;
          });
      CompletableFuture<JobStatus> first =
          CompletableFuture.supplyAsync(() -> run(StartRequest.PLAIN), Program.OWN_THREAD);
      CompletableFuture.anyOf(stalled, first).join();
      hasStalled = stalled.isDone();
      left.set(-1);

      change(-write);
      sync();
      wakes.complete(null);
      first.join();

      assertAllEqual();
    }
    assertThat(snapshots("items")).isGreaterThan(15);
    assertPyicebergFindsItEqual(bucket.environment());
  }

  @Test
  void lostRepliesCommitOnce() {
    Set<String> seen = ConcurrentHashMap.newKeySet();
    bucket.onRequest(
        request ->
            isCommitWork(request) && seen.add(request)
                ? StoreProxy.Fate.LOSES_ITS_REPLY
                : StoreProxy.Fate.PASSES);
    sync();
    change(1);
    sync();

    assertAllEqual();
    assertThat(List.of(snapshots("items"), snapshots("other"))).containsExactly(2, 2);
  }

  @Test
  void noTableIsCommittedBeforeAllAreStaged() {
    List<String> writes = new CopyOnWriteArrayList<>();
    bucket.onRequest(
        request -> {
          if (request.matches("PUT.*(parquet|metadata.json)")) {
            writes.add(request.endsWith("parquet") ? "file" : "commit");
          }
          return StoreProxy.Fate.PASSES;
        });
    sync();

    assertThat(writes).containsExactly("file", "file", "commit", "commit");
  }

  @Test
  void racingAttemptsCommitOnce() throws Exception {
    sync();
    change(1);
    bucket.onRequest(
        request ->
            request.matches("PUT.*metadata.json") ? StoreProxy.Fate.FAILS : StoreProxy.Fate.PASSES);
    JobStatus stopped = run(StartRequest.PLAIN);
    bucket.onRequest(request -> StoreProxy.Fate.PASSES);
    FileGroupJob job = (FileGroupJob) user.catalog("job").named(JobId.of("job"));
    TableStatus.Member items = stopped.tables().get(0).member();

    List<CompletableFuture<Void>> attempts =
        IntStream.range(0, 8)
            .mapToObj(
                n ->
                    CompletableFuture.runAsync(
                        job.target().sinkOf(items, job.source().member(items.dataset()))
                            ::finishPublishing,
                        Program.OWN_THREAD))
            .toList();
    for (CompletableFuture<Void> attempt : attempts) {
      // The store may hang up on a loser, which a workflow then retries.
      Throwable failure = catchThrowable(attempt::join);
      assertThat(
              failure == null
                  || ((PagekeelException) failure.getCause()).code() == ErrorCode.UNAVAILABLE)
          .as("%s", failure)
          .isTrue();
    }

    assertThat(snapshots("items")).isEqualTo(2);
    sync();
    assertAllEqual();
    assertThat(List.of(snapshots("items"), snapshots("other"))).containsExactly(2, 2);
  }
}
