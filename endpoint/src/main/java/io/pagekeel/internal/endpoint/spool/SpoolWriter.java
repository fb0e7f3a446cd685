package io.pagekeel.internal.endpoint.spool;

import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.storage.Content;
import io.pagekeel.internal.storage.DurableFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/** Writes one spool. Closed before {@link #finish}, it leaves nothing. */
public final class SpoolWriter implements AutoCloseable {
  private final Path folder;
  private final Runnable checkQuota;
  private final FileChannel rows;
  private final FileChannel index;
  private final ByteBuffer rowBuffer = ByteBuffer.allocate(1 << 20);
  private final ByteBuffer indexBuffer = ByteBuffer.allocate(16 << 10);
  private long offset;
  private long count;
  private boolean finished;

  /** Calls {@code checkQuota} after each write to the disk. */
  SpoolWriter(Path folder, Runnable checkQuota) throws IOException {
    this.folder = folder;
    this.checkQuota = checkQuota;
    rows =
        FileChannel.open(
            folder.resolve(Spool.ROWS), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    index =
        FileChannel.open(
            folder.resolve(Spool.INDEX), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
  }

  public long count() {
    return count;
  }

  public void add(byte[] @Nullable [] cells) throws IOException {
    int size = Integer.BYTES;
    for (byte[] cell : cells) {
      size += Integer.BYTES + (cell == null ? 0 : cell.length);
    }
    if (size > rowBuffer.remaining() || indexBuffer.remaining() < Long.BYTES) {
      flush();
    }
    if (count % Spool.INDEX_STRIDE == 0) {
      indexBuffer.putLong(offset);
    }
    count++;
    offset += size;
    ByteBuffer out = size > rowBuffer.remaining() ? ByteBuffer.allocate(size) : rowBuffer;
    out.putInt(size - Integer.BYTES);
    for (byte[] cell : cells) {
      if (cell == null) {
        out.putInt(-1);
      } else {
        out.putInt(cell.length).put(cell);
      }
    }
    if (size > rowBuffer.capacity()) {
      Content.of(out.flip()).writeTo(rows);
      flush();
    }
  }

  private void flush() throws IOException {
    Content.of(rowBuffer.flip()).writeTo(rows);
    Content.of(indexBuffer.flip()).writeTo(index);
    rowBuffer.clear();
    indexBuffer.clear();
    checkQuota.run();
  }

  public Spool finish(Scope scope, Identity owner, @Nullable String at) throws IOException {
    flush();
    rows.force(false);
    index.force(false);
    Spool.Header header =
        new Spool.Header(
            Spool.VERSION, scope.hash(), Digests.id(owner), at, scope.columns().size(), count);
    DurableFiles.create(folder.resolve(Spool.HEADER), Content.json(header));
    finished = true;
    return new Spool(folder, header);
  }

  @Override
  public void close() throws IOException {
    rows.close();
    index.close();
    if (!finished) {
      DurableFiles.deleteTree(folder);
    }
  }
}
