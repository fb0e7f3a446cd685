package io.pagekeel.internal.activities.iceberg.catalog;

import com.google.common.base.Suppliers;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.storage.Content;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/** Gives Iceberg's library its metadata files, which are small enough to be held whole. */
public final class LocationFileIO implements FileIO {
  private static final long serialVersionUID = 1;

  private final String root;

  /**
   * It deletes only below {@code root}, since the metadata of a lake that was copied names the
   * original's files.
   */
  public LocationFileIO(Location root) {
    this.root = root.toString().replaceFirst("/?$", "/");
  }

  /** Takes a file's name as Iceberg's metadata has it, whoever wrote that. */
  public static Location locate(String path) {
    return Location.parse(
        path.replaceFirst("^file:/+", "/").replaceFirst("^s3[an]://", "s3://"), Path.of(""));
  }

  @Override
  public InputFile newInputFile(String path) {
    return new Input(path);
  }

  @Override
  public OutputFile newOutputFile(String path) {
    return new Output(path);
  }

  @Override
  public void deleteFile(String path) {
    Location file = locate(path);
    if (!file.toString().startsWith(root)) {
      return;
    }
    try {
      file.folder().store().delete(file.name());
    } catch (IOException e) {
      throw PagekeelException.storage(file, e);
    }
  }

  /** It is fetched once, when it is first asked for. */
  private static final class Input implements InputFile {
    private final String path;
    private final Supplier<InputFile> fetched;

    Input(String path) {
      this.path = path;
      this.fetched =
          Suppliers.memoize(
                  () -> new InMemoryInputFile(path, locate(path).read(InputStream::readAllBytes)))
              ::get;
    }

    @Override
    public long getLength() {
      return fetched.get().getLength();
    }

    @Override
    public SeekableInputStream newStream() {
      return fetched.get().newStream();
    }

    @Override
    public String location() {
      return path;
    }

    @Override
    public boolean exists() {
      return locate(path).exists();
    }
  }

  /** The library gives each file that it writes a random name, so none is there before. */
  private record Output(String location) implements OutputFile {
    @Override
    public PositionOutputStream create() {
      return new StoredAtClose(locate(location));
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return create();
    }

    @Override
    public InputFile toInputFile() {
      return new Input(location);
    }
  }

  private static final class StoredAtClose extends PositionOutputStream {
    private final Location file;
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private boolean isClosed;

    StoredAtClose(Location file) {
      this.file = file;
    }

    @Override
    public long getPos() {
      return bytes.size();
    }

    @Override
    public void write(int b) {
      bytes.write(b);
    }

    @Override
    public void write(byte[] more, int offset, int length) {
      bytes.write(more, offset, length);
    }

    @Override
    public void close() throws IOException {
      if (!isClosed) {
        isClosed = true;
        file.write(Content.of(ByteBuffer.wrap(bytes.toByteArray())));
      }
    }
  }
}
