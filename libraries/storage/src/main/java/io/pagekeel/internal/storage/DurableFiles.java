package io.pagekeel.internal.storage;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.Set;
import java.util.stream.Stream;

/** Writes files so that a crash leaves the old content or the new, and never a part. */
public final class DurableFiles {
  /** Ends the name of a file that is still being written, or that a crash left behind. */
  public static final String DRAFT_SUFFIX = ".draft";

  public static final FileAttribute<?> OWNER_ONLY =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

  private DurableFiles() {}

  /** A synced file under a name of its own. Closing it removes that name. */
  public record Draft(Path path) implements Closeable {
    public static Draft write(Path folder, Content content, FileAttribute<?>... attributes)
        throws IOException {
      Draft draft = new Draft(folder.resolve(Digests.randomHex(8) + DRAFT_SUFFIX));
      try (FileChannel out =
          FileChannel.open(
              draft.path,
              Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
              attributes)) {
        content.writeTo(out);
        out.force(false);
      } catch (IOException | RuntimeException e) {
        draft.close();
        throw e;
      }
      return draft;
    }

    /**
     * Hard-links it as {@code target}, and returns false if that exists. A rename would overwrite
     * it.
     */
    public boolean linkAs(Path target) throws IOException {
      boolean won = true;
      try {
        Files.createLink(target, path);
      } catch (FileAlreadyExistsException e) {
        won = false;
      }
      syncFolder(folderOf(target));
      return won;
    }

    public void moveTo(Path target) throws IOException {
      Files.move(path, target, StandardCopyOption.ATOMIC_MOVE);
      syncFolder(folderOf(target));
    }

    @Override
    public void close() throws IOException {
      Files.deleteIfExists(path);
    }
  }

  /** Makes {@code target} unless it exists: of racing writers, the first wins. */
  public static boolean create(Path target, Content content, FileAttribute<?>... attributes)
      throws IOException {
    try (Draft draft = Draft.write(folderOf(target), content, attributes)) {
      return draft.linkAs(target);
    }
  }

  public static void replace(Path target, Content content, FileAttribute<?>... attributes)
      throws IOException {
    try (Draft draft = Draft.write(folderOf(target), content, attributes)) {
      draft.moveTo(target);
    }
  }

  /** Work on files. */
  public interface Io<T> {
    T run() throws IOException;
  }

  /** Runs {@code io}, and names {@code path} if it fails. */
  public static <T> T using(Path path, Io<T> io) {
    try {
      return io.run();
    } catch (IOException e) {
      throw PagekeelException.storage(path, e);
    }
  }

  /** Refuses a place where {@code file} could never be published. */
  public static void checkPlace(Path file) {
    Path folder = folderOf(file);
    if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "the folder "
              + folder
              + (Files.isDirectory(folder) ? " is not writable" : " does not exist"),
          "Make it, or write to another.");
    }
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          file + " exists and is not a plain file", "Choose another name.");
    }
  }

  public static void deleteTree(Path root) throws IOException {
    try (Stream<Path> paths = Files.walk(root)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(path);
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /** Makes a folder and any above it, so that they survive a crash. */
  public static void makeFolders(Path folder) throws IOException {
    if (Files.isDirectory(folder)) {
      return;
    }
    makeFolders(folderOf(folder));
    Files.createDirectories(folder);
    syncFolder(folderOf(folder));
  }

  public static Path folderOf(Path file) {
    return requireNonNull(file.toAbsolutePath().getParent());
  }

  public static void syncFolder(Path folder) throws IOException {
    try (FileChannel channel = FileChannel.open(folder)) {
      channel.force(true);
    }
  }
}
