package io.pagekeel.internal.bucket;

import io.pagekeel.internal.storage.Blob;
import io.pagekeel.internal.storage.Content;
import io.pagekeel.internal.storage.Scratch;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.Optional;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/** An object that one request has fetched into a temporary file. */
record DownloadedBlob(Blob copy, String version) implements Blob {
  static Optional<Blob> fetch(S3Bucket bucket, String key) throws IOException {
    Optional<ResponseInputStream<GetObjectResponse>> found =
        bucket.callIfExists(key, s3 -> s3.getObject(get -> get.bucket(bucket.name()).key(key)));
    if (found.isEmpty()) {
      return Optional.empty();
    }

    try (ResponseInputStream<GetObjectResponse> reply = found.get()) {
      Scratch copy = new Scratch();
      try {
        download(bucket, key, reply, copy);
      } catch (IOException | RuntimeException e) {
        reply.abort();
        copy.close();
        throw e;
      }
      return Optional.of(new DownloadedBlob(copy.blob(), reply.response().eTag()));
    }
  }

  /** A failure of the network is a coded error, and one of the disk an {@link IOException}. */
  private static void download(
      S3Bucket bucket, String key, ResponseInputStream<GetObjectResponse> reply, Scratch copy)
      throws IOException {
    byte[] buffer = new byte[Content.SLICE_BYTES];
    int read;
    do {
      try {
        read = reply.readNBytes(buffer, 0, buffer.length);
      } catch (IOException | SdkException e) {
        throw bucket.unreachable(key, e);
      }
      Content.of(ByteBuffer.wrap(buffer, 0, read)).writeTo(copy);
    } while (read == buffer.length);

    Long stated = reply.response().contentLength();
    if (stated != null && copy.size() < stated) {
      throw bucket.unreachable(key, new EOFException("its reply was cut short"));
    }
  }

  @Override
  public long size() throws IOException {
    return copy.size();
  }

  @Override
  public InputStream read(long offset) throws IOException {
    return copy.read(offset);
  }

  @Override
  public long transferTo(long offset, long bytes, WritableByteChannel out) throws IOException {
    return copy.transferTo(offset, bytes, out);
  }

  @Override
  public void close() throws IOException {
    copy.close();
  }
}
