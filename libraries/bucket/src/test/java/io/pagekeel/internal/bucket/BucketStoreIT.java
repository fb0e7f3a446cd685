package io.pagekeel.internal.bucket;

import static io.pagekeel.internal.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.storage.Blob;
import io.pagekeel.internal.storage.Content;
import io.pagekeel.internal.testing.StoreContract;
import io.pagekeel.internal.testing.StoreProxy;
import io.pagekeel.internal.testing.TestBucket;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class BucketStoreIT extends StoreContract {
  private final TestBucket bucket = new TestBucket();

  @Override
  protected BucketStore store() {
    return new BucketStore(bucket.name, "some/prefix/");
  }

  @Test
  void aWriterWhoseReplyIsLostKnowsThatItWon() throws IOException {
    AtomicInteger puts = new AtomicInteger();
    bucket.onRequest(
        request ->
            request.startsWith("PUT") && puts.incrementAndGet() % 2 == 1
                ? StoreProxy.Fate.LOSES_ITS_REPLY
                : StoreProxy.Fate.PASSES);

    assertThat(store().create("claim", out -> {})).isTrue();
    assertThat(store().create("claim", out -> {})).isFalse();
    try (Blob blob = store().get("claim").orElseThrow()) {
      assertThat(store().replace("claim", blob.version(), text("next"))).isTrue();
    }
  }

  @Test
  void aStoreThatIgnoresConditionsIsRefused() {
    store().check();

    bucket.onRequest(request -> StoreProxy.Fate.HAS_ITS_CONDITION_IGNORED);

    assertFails(ErrorCode.INVALID_CONFIGURATION, store()::check).contains("conditional writes");
  }

  @ParameterizedTest
  @EnumSource(names = {"MEETS_CEPH", "MEETS_OBJECT_LOCK", "MEETS_S3_EXPRESS"})
  void anotherStoreIsProbedWrittenAndListed(StoreProxy.Fate fate) throws IOException {
    bucket.onRequest(request -> fate);
    store().check();
    store().put("other/page", text("rows"));
    store().put("pass-1/head", text("first"));

    try (Blob blob = store().get("pass-1/head").orElseThrow()) {
      assertThat(store().replace("pass-1/head", blob.version(), text("second"))).isTrue();
      assertThat(store().replace("pass-1/head", blob.version(), text("third"))).isFalse();
    }
    try (Upload upload = store().upload("pass-1", "some/prefix/file", 1)) {
      upload.write('x');
      assertThat(store().uploads().complete(upload.filled())).isTrue();
    }

    assertThat(read("pass-1/head")).isEqualTo("second");
    assertThat(store().directories("pass-")).containsExactly("pass-1");
    store().deleteDirectory("pass-1");
    assertThat(store().directories("")).containsExactly("other");
  }

  @Test
  void aWorkerThatHasNotProbedCephReplacesAnObjectToo() throws IOException {
    bucket.onRequest(request -> StoreProxy.Fate.MEETS_CEPH);

    store().raise("sent", 1);
    store().raise("sent", 2);

    assertThat(store().counter("sent")).isEqualTo(2);
  }

  @ParameterizedTest
  @EnumSource(names = {"NEVER_MATCHES", "IS_NOT_IMPLEMENTED"})
  void aStoreThatRefusesAConditionThatHoldsIsRefused(StoreProxy.Fate fate) {
    bucket.onRequest(request -> request.startsWith("PUT") ? fate : StoreProxy.Fate.PASSES);

    assertFails(ErrorCode.INVALID_CONFIGURATION, store()::check).contains("conditional writes");
  }

  @Test
  void aCounterOfVersion1IsItsNumberAsText() throws IOException {
    store().put("pass/0-0.sent", text("12\n"));
    store().raise("pass/0-1.sent", 12);

    assertThat(store().counter("pass/0-0.sent")).isEqualTo(12);
    assertThat(read("pass/0-1.sent")).isEqualTo("12\n");
  }

  @Test
  void aMissingBucketIsNamed() {
    assertFails(
            ErrorCode.INVALID_CONFIGURATION, () -> new BucketStore("no-such-bucket", "").get("a"))
        .contains("\"no-such-bucket\" does not exist");
  }

  @Test
  void aLargeObjectIsNeverReadHalfFromALaterOne() throws IOException {
    store().put("page", text("a".repeat(200_000)));
    assertThat(read("page")).hasSize(200_000);

    try (Blob blob = store().get("page").orElseThrow()) {
      store().put("page", text("b".repeat(200_000)));

      assertFails(ErrorCode.UNAVAILABLE, () -> blob.read(0).readAllBytes())
          .contains("was replaced");
    }
  }

  @Test
  void anUploadOfSeveralPartsIsCompletedOnce() throws IOException {
    byte[] bytes = new byte[17 << 20];
    new Random(1).nextBytes(bytes);
    Uploads.Filled filled;
    try (Upload upload = store().upload("pass", "some/prefix/large", bytes.length)) {
      upload.write(bytes);
      filled = upload.filled();
    }

    assertThat(filled.parts()).hasSize(3);
    assertThat(store().uploads().complete(filled)).isTrue();
    assertThat(store().uploads().complete(filled)).isTrue();
    try (Blob blob = store().get("large").orElseThrow()) {
      assertThat(Arrays.mismatch(blob.read(0).readAllBytes(), bytes)).isEqualTo(-1);
    }
    store().put("large", text("newer"));
    assertThat(store().uploads().complete(filled)).isFalse();
    assertThat(read("large")).isEqualTo("newer");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aDirectoryIsDeletedAtOnceOrElseObjectByObject(boolean takesBatches) throws IOException {
    for (int page = 0; page < 20; page++) {
      store().put("pass/<a & b>+" + page, text("rows"));
    }
    store().put("pass-2/kept", text("rows"));
    List<String> singly = new CopyOnWriteArrayList<>();
    bucket.onRequest(
        request -> {
          if (request.startsWith("DELETE")) {
            singly.add(request);
          }
          return request.startsWith("POST") && !takesBatches
              ? StoreProxy.Fate.IS_NOT_IMPLEMENTED
              : StoreProxy.Fate.PASSES;
        });

    store().deleteDirectory("pass");

    assertThat(bucket.keys()).containsExactly("some/prefix/pass-2/kept");
    assertThat(singly).hasSize(takesBatches ? 0 : 20);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, Content.SLICE_BYTES, 700_000})
  void aWholeObjectTakesOneRequest(int bytes) throws IOException {
    store().put("page", text("a".repeat(bytes)));
    AtomicInteger requests = new AtomicInteger();
    bucket.onRequest(
        request -> {
          requests.incrementAndGet();
          return StoreProxy.Fate.PASSES;
        });

    try (Blob blob = store().getWhole("page").orElseThrow()) {
      assertThat(blob.read(0).readAllBytes()).hasSize(bytes);
      assertThat(requests).hasValue(1);
      assertThat(store().replace("page", blob.version(), text("next"))).isTrue();
    }
    assertThat(store().getWhole("none")).isEmpty();
  }
}
