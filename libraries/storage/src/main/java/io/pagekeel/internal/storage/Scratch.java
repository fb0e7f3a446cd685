package io.pagekeel.internal.storage;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;

/** Bytes that may not fit in memory, in a temporary file that does not outlive the process. */
public final class Scratch implements WritableByteChannel {
  private final FileChannel file;

  public Scratch() throws IOException {
    file =
        FileChannel.open(
            Files.createTempFile("pagekeel", null),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE);
  }

  @Override
  public int write(ByteBuffer bytes) throws IOException {
    return file.write(bytes);
  }

  public long size() throws IOException {
    return file.size();
  }

  /** All that was written. It can be read any number of times. */
  public InputStream read() {
    return new BlockInputStream() {
      private long at;

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        int read =
            file.read(ByteBuffer.wrap(into, offset, Math.min(length, Content.SLICE_BYTES)), at);
        at += Math.max(0, read);
        return read;
      }
    };
  }

  /** All that was written. */
  public Content content() {
    return out -> new FileBlob(file).transferTo(0, size(), out);
  }

  /** All that was written. Closing it closes this. */
  public Blob blob() {
    return new FileBlob(file);
  }

  @Override
  public boolean isOpen() {
    return file.isOpen();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
