package io.pagekeel.internal.bucket;

import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.storage.Content;
import io.pagekeel.internal.storage.ReadAhead;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Object;
import software.amazon.awssdk.services.s3.paginators.ListObjectsV2Iterable;

/** Single objects of a bucket, by their whole keys. */
record BucketObjects(S3Bucket bucket) {
  /**
   * The metadata that tells one write from every other, so that a writer whose reply was lost can
   * see that it has won.
   */
  static final String WRITE_ID = "pagekeel-write";

  /** Returns false if the condition does not hold. */
  boolean put(String key, Content content, UnaryOperator<PutObjectRequest.Builder> condition)
      throws IOException {
    String id = Digests.randomHex(16);
    try (Body body = new Body()) {
      content.writeTo(body);
      PutObjectRequest request =
          condition
              .apply(PutObjectRequest.builder())
              .bucket(bucket.name())
              .key(key)
              .contentMD5(body.checksum())
              .metadata(Map.of(WRITE_ID, id))
              .build();
      RequestBody bytes = body.forRequest();
      boolean written =
          bucket
              .callUnless(
                  key,
                  status -> status == S3Bucket.PRECONDITION_FAILED || status == S3Bucket.NOT_FOUND,
                  s3 -> s3.putObject(request, bytes))
              .isPresent();
      // The SDK sends a request again when its reply is lost, and then meets its own write.
      return written || wasWrittenBy(key, id);
    }
  }

  boolean wasWrittenBy(String key, String id) {
    return head(key).filter(found -> id.equals(found.metadata().get(WRITE_ID))).isPresent();
  }

  Optional<HeadObjectResponse> head(String key) {
    return bucket.callUnless(
        key,
        status -> status == S3Bucket.NOT_FOUND,
        s3 -> s3.headObject(head -> head.bucket(bucket.name()).key(key)));
  }

  void delete(String key) {
    var unused =
        bucket.callUnless(
            key,
            status -> status == S3Bucket.NOT_FOUND,
            s3 -> s3.deleteObject(delete -> delete.bucket(bucket.name()).key(key)));
  }

  /**
   * Deletes up to a listing's page of objects with one request. What the store does not delete so,
   * perhaps because it lacks that request, is deleted singly, and then fails with its own error.
   */
  void deleteAll(List<String> keys) {
    if (keys.isEmpty()) {
      return;
    }

    List<ObjectIdentifier> objects =
        keys.stream().map(key -> ObjectIdentifier.builder().key(key).build()).toList();
    boolean allAreGone =
        bucket
            .callUnless(
                keys.get(0),
                status -> status < S3Bucket.SERVER_ERROR || status == S3Bucket.NOT_IMPLEMENTED,
                s3 ->
                    s3.deleteObjects(
                        request ->
                            request
                                .bucket(bucket.name())
                                .delete(batch -> batch.objects(objects).quiet(true))))
            .filter(reply -> reply.errors().isEmpty())
            .isPresent();
    if (!allAreGone) {
      deleteSingly(keys);
    }
  }

  private void deleteSingly(List<String> keys) {
    ReadAhead.Reader<String, String> deleting =
        key -> {
          delete(key);
          return key;
        };
    try (ReadAhead<String, String> deleted =
        new ReadAhead<>(keys.iterator(), S3Bucket.REQUESTS_AT_ONCE, deleting)) {
      while (deleted.hasNext()) {
        deleted.next();
      }
    }
  }

  /** Like {@link #keys}, with at most 1,000 in memory at a time. */
  void forEachPageOfKeys(String prefix, Consumer<List<String>> reader) {
    var unused =
        list(
            prefix,
            pages -> {
              pages.forEach(
                  page -> reader.accept(page.contents().stream().map(S3Object::key).toList()));
              return List.of();
            });
  }

  /** The keys that begin with {@code prefix}, and have no further slash. */
  List<String> keys(String prefix) {
    return list(prefix, pages -> pages.contents().stream().map(S3Object::key).toList());
  }

  /** The beginnings of the other keys, each up to its next slash. */
  List<String> folders(String prefix) {
    return list(
        prefix, pages -> pages.commonPrefixes().stream().map(CommonPrefix::prefix).toList());
  }

  private List<String> list(String prefix, Function<ListObjectsV2Iterable, List<String>> reader) {
    return bucket.call(
        prefix,
        s3 ->
            reader.apply(
                s3.listObjectsV2Paginator(
                    list -> list.bucket(bucket.name()).prefix(prefix).delimiter("/"))));
  }

  /**
   * Some stores take the conditional headers, and ignore them. Two attempts could then both win a
   * page.
   */
  void refuseIgnoredConditions(String key) {
    boolean firstWrite = takes(key, put -> put.ifNoneMatch("*"));
    boolean ignoresThem =
        (firstWrite && takes(key, put -> put.ifNoneMatch("*")))
            || takes(key, put -> put.ifMatch("\"00000000000000000000000000000000\""));
    if (ignoresThem || head(key).isEmpty()) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "the store of "
              + bucket.url("")
              + " does not honour conditional writes (If-None-Match and If-Match), so rows could be"
              + " lost or doubled",
          "Use a store or a version that does, or export to a folder and copy the file with its"
              + " proof.");
    }
  }

  private boolean takes(String key, UnaryOperator<PutObjectRequest.Builder> condition) {
    PutObjectRequest request =
        condition.apply(PutObjectRequest.builder()).bucket(bucket.name()).key(key).build();
    return bucket
        .callUnless(
            key,
            status -> status == S3Bucket.PRECONDITION_FAILED || status == S3Bucket.NOT_IMPLEMENTED,
            s3 -> s3.putObject(request, RequestBody.fromString("{}\n")))
        .isPresent();
  }
}
