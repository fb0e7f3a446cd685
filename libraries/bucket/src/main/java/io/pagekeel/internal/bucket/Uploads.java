package io.pagekeel.internal.bucket;

import io.pagekeel.internal.contract.Digests;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.MultipartUpload;

/**
 * A bucket's multipart uploads. An upload's id can be completed once, so no stalled writer can put
 * an older object back.
 */
public final class Uploads {

  private final S3Bucket bucket;

  /**
   * An upload that has all its parts.
   *
   * @param writeId tells the object that it becomes from any other
   * @param parts their ETags, in order
   */
  public record Filled(String key, String id, String writeId, List<String> parts) {}

  Uploads(S3Bucket bucket) {
    this.bucket = bucket;
  }

  Upload begin(String key, long mostBytes) throws IOException {
    String writeId = Digests.randomHex(16);
    String id =
        bucket
            .call(
                key,
                s3 ->
                    s3.createMultipartUpload(
                        create ->
                            create
                                .bucket(bucket.name())
                                .key(key)
                                .metadata(Map.of(BucketObjects.WRITE_ID, writeId))))
            .uploadId();
    return new Upload(bucket, new Filled(key, id, writeId, List.of()), mostBytes);
  }

  /**
   * Completes the upload. Returns whether the object now has its content, even if another process
   * completed it.
   */
  public boolean complete(Filled upload) {
    List<CompletedPart> parts =
        IntStream.range(0, upload.parts().size())
            .mapToObj(
                i -> CompletedPart.builder().partNumber(i + 1).eTag(upload.parts().get(i)).build())
            .toList();
    var unused =
        bucket.callUnless(
            upload.key(),
            status -> status == S3Bucket.NOT_FOUND || status == S3Bucket.BAD_REQUEST,
            s3 ->
                s3.completeMultipartUpload(
                    complete ->
                        complete
                            .bucket(bucket.name())
                            .key(upload.key())
                            .uploadId(upload.id())
                            .multipartUpload(all -> all.parts(parts))));
    return new BucketObjects(bucket).wasWrittenBy(upload.key(), upload.writeId());
  }

  public void abort(String key, String id) {
    var unused =
        bucket.callIfExists(
            key,
            s3 ->
                s3.abortMultipartUpload(
                    abort -> abort.bucket(bucket.name()).key(key).uploadId(id)));
  }

  /** The ids of the open uploads to that very key. */
  public List<String> open(String key) {
    return bucket.listAtLeast(
        key,
        (s3, prefix) ->
            s3
                .listMultipartUploadsPaginator(list -> list.bucket(bucket.name()).prefix(prefix))
                .uploads()
                .stream()
                .filter(upload -> upload.key().equals(key))
                .map(MultipartUpload::uploadId)
                .toList());
  }

  void abortAll(String key) {
    open(key).forEach(id -> abort(key, id));
  }
}
