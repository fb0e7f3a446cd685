package io.pagekeel.internal.bucket;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.storage.Blob;
import io.pagekeel.internal.storage.BlockInputStream;
import io.pagekeel.internal.storage.Content;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * An object. Its beginning, which holds a ledger's record, is fetched at once, and the rest when it
 * is read.
 */
final class BucketBlob implements Blob {
  private static final int BEGINNING_BYTES = 64 << 10;
  private static final int RANGE_NOT_SATISFIABLE = 416;

  private final S3Bucket bucket;
  private final String key;
  private final byte[] beginning;
  private final long size;
  private final String version;
  private final List<ResponseInputStream<GetObjectResponse>> downloads = new ArrayList<>();

  private BucketBlob(S3Bucket bucket, String key, ResponseBytes<GetObjectResponse> first) {
    this.bucket = bucket;
    this.key = key;
    this.beginning = first.asByteArrayUnsafe();
    String range = first.response().contentRange();
    this.size =
        range == null ? beginning.length : Long.parseLong(range.substring(range.indexOf('/') + 1));
    this.version = first.response().eTag();
  }

  static Optional<Blob> open(S3Bucket bucket, String key) {
    return bucket
        .callIfExists(
            key,
            s3 -> {
              try {
                return s3.getObjectAsBytes(
                    get ->
                        get.bucket(bucket.name())
                            .key(key)
                            .range("bytes=0-" + (BEGINNING_BYTES - 1)));
              } catch (S3Exception e) {
                if (e.statusCode() != RANGE_NOT_SATISFIABLE) {
                  throw e;
                }
                // An empty object has no range.
                return s3.getObjectAsBytes(get -> get.bucket(bucket.name()).key(key));
              }
            })
        .map(first -> new BucketBlob(bucket, key, first));
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public String version() {
    return version;
  }

  @Override
  public InputStream read(long offset) {
    int from = (int) Math.min(offset, beginning.length);
    return new SequenceInputStream(
        new ByteArrayInputStream(beginning, from, beginning.length - from),
        new Rest(Math.max(offset, beginning.length)));
  }

  @Override
  public long transferTo(long offset, long bytes, WritableByteChannel out) throws IOException {
    InputStream in = read(offset);
    byte[] buffer = new byte[(int) Math.min(bytes, Content.SLICE_BYTES)];
    long done = 0;
    while (done < bytes) {
      int read = in.readNBytes(buffer, 0, (int) Math.min(buffer.length, bytes - done));
      if (read == 0) {
        break;
      }
      Content.of(ByteBuffer.wrap(buffer, 0, read)).writeTo(out);
      done += read;
    }
    return done;
  }

  /** Closing an unfinished download would read it to its end. */
  @Override
  public void close() {
    downloads.forEach(ResponseInputStream::abort);
  }

  private final class Rest extends BlockInputStream {
    private long at;
    private @Nullable ResponseInputStream<GetObjectResponse> download;

    Rest(long at) {
      this.at = at;
    }

    @Override
    public int read(byte[] into, int offset, int length) {
      if (at >= size) {
        return -1;
      }
      if (download == null) {
        download = begin();
        downloads.add(download);
      }
      try {
        int read = download.read(into, offset, length);
        if (read < 0) {
          throw new EOFException("its reply was cut short");
        }
        at += read;
        if (at == size) {
          downloads.remove(download);
          download.close();
        }
        return read;
      } catch (IOException | SdkException e) {
        throw bucket.unreachable(key, e);
      }
    }

    private ResponseInputStream<GetObjectResponse> begin() {
      return bucket
          .callUnless(
              key,
              status -> status == S3Bucket.NOT_FOUND || status == S3Bucket.PRECONDITION_FAILED,
              s3 ->
                  s3.getObject(
                      get ->
                          get.bucket(bucket.name())
                              .key(key)
                              .range("bytes=" + at + "-")
                              .ifMatch(version)))
          .orElseThrow(
              () ->
                  ErrorCode.UNAVAILABLE.error(
                      bucket.url(key) + " was replaced while it was being read",
                      "Run the same command again."));
    }
  }
}
