package io.pagekeel.internal.bucket;

import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.storage.Content;
import io.pagekeel.internal.storage.ReadAhead;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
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
      PutObjectRequest.Builder request =
          condition
              .apply(PutObjectRequest.builder())
              .bucket(bucket.name())
              .key(key)
              .metadata(Map.of(WRITE_ID, id));
      String checksum = body.checksum();
      RequestBody bytes = body.forRequest();
      boolean written =
          bucket
              .callUnless(
                  key,
                  BucketObjects::isRefusedCondition,
                  s3 ->
                      bucket.withChecksum(
                          checksum, md5 -> s3.putObject(request.contentMD5(md5).build(), bytes)))
              .isPresent();
      // The SDK sends a request again when its reply is lost, and then meets its own write.
      return written || wasWrittenBy(key, id);
    }
  }

  /** A store that lacks conditions says that they are not implemented, and then fails the probe. */
  private static boolean isRefusedCondition(int status) {
    return status == S3Bucket.PRECONDITION_FAILED
        || status == S3Bucket.NOT_FOUND
        || status == S3Bucket.NOT_IMPLEMENTED;
  }

  boolean wasWrittenBy(String key, String id) {
    return head(key).filter(found -> id.equals(found.metadata().get(WRITE_ID))).isPresent();
  }

  Optional<HeadObjectResponse> head(String key) {
    return bucket.callIfExists(
        key, s3 -> s3.headObject(head -> head.bucket(bucket.name()).key(key)));
  }

  void delete(String key) {
    var unused =
        bucket.callIfExists(
            key, s3 -> s3.deleteObject(delete -> delete.bucket(bucket.name()).key(key)));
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
  void forEachPageOfKeys(String folder, Consumer<List<String>> reader) {
    var unused =
        bucket.call(
            folder,
            s3 -> {
              pages(s3, folder)
                  .forEach(
                      page -> reader.accept(page.contents().stream().map(S3Object::key).toList()));
              return true;
            });
  }

  /** The keys that begin with {@code folder}, and have no further slash. */
  List<String> keys(String folder) {
    return bucket.call(
        folder, s3 -> pages(s3, folder).contents().stream().map(S3Object::key).toList());
  }

  /** The folders whose names begin with {@code prefix}, each up to its next slash. */
  List<String> folders(String prefix) {
    return bucket.listAtLeast(
        prefix,
        (s3, listed) ->
            pages(s3, listed).commonPrefixes().stream()
                .map(CommonPrefix::prefix)
                .filter(folder -> folder.startsWith(prefix))
                .toList());
  }

  private ListObjectsV2Iterable pages(S3Client s3, String prefix) {
    return s3.listObjectsV2Paginator(
        list -> list.bucket(bucket.name()).prefix(prefix).delimiter("/"));
  }
}
