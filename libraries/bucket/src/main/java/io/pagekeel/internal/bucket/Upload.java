package io.pagekeel.internal.bucket;

import io.pagekeel.internal.storage.Content;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;

/**
 * Fills one multipart upload. Its parts are of one size, as some stores demand. Closed before
 * {@link #filled}, it aborts the upload.
 */
public final class Upload extends OutputStream {
  private static final long LEAST_PART_BYTES = 8 << 20;
  private static final long MAX_PARTS = 10_000;

  private final S3Bucket bucket;
  private final Uploads.Filled upload;
  private final long partBytes;
  private final List<String> parts = new ArrayList<>();
  private Body part = new Body();
  private long inPart;
  private boolean isFilled;

  Upload(S3Bucket bucket, Uploads.Filled empty, long mostBytes) throws IOException {
    this.bucket = bucket;
    this.upload = empty;
    this.partBytes = Math.max(LEAST_PART_BYTES, mostBytes / MAX_PARTS + 1);
  }

  @Override
  public void write(int b) throws IOException {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    int done = 0;
    while (done < length) {
      if (inPart == partBytes) {
        send();
      }
      int room = (int) Math.min(length - done, partBytes - inPart);
      Content.of(ByteBuffer.wrap(bytes, offset + done, room)).writeTo(part);
      inPart += room;
      done += room;
    }
  }

  /** Sends the last part. */
  public Uploads.Filled filled() throws IOException {
    send();
    isFilled = true;
    return new Uploads.Filled(upload.key(), upload.id(), upload.writeId(), List.copyOf(parts));
  }

  private void send() throws IOException {
    UploadPartRequest.Builder request =
        UploadPartRequest.builder()
            .bucket(bucket.name())
            .key(upload.key())
            .uploadId(upload.id())
            .partNumber(parts.size() + 1);
    String checksum = part.checksum();
    RequestBody bytes = part.forRequest();
    parts.add(
        bucket
            .call(
                upload.key(),
                s3 ->
                    bucket.withChecksum(
                        checksum, md5 -> s3.uploadPart(request.contentMD5(md5).build(), bytes)))
            .eTag());
    part.close();
    part = new Body();
    inPart = 0;
  }

  @Override
  public void close() throws IOException {
    part.close();
    if (!isFilled) {
      new Uploads(bucket).abort(upload.key(), upload.id());
    }
  }
}
