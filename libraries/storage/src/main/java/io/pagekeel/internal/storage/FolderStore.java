package io.pagekeel.internal.storage;

import io.pagekeel.internal.contract.Digests;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A store in a folder, on a file system with hard links and locks. Only writing makes the folder.
 */
public final class FolderStore implements Store {
  private static final String LOCK = "head.lock";

  /** The prefix of a directory that is being deleted. */
  private static final String DELETING = "closed-";

  /** A process holds a file lock once, whichever of its threads asks. */
  private static final Object IN_PROCESS = new Object();

  private final Path root;

  public FolderStore(Path root) {
    this.root = root;
  }

  /** Where an object or a directory lies. */
  public Path path(String key) {
    return root.resolve(key);
  }

  @Override
  public Optional<Blob> get(String key) throws IOException {
    try {
      return Optional.of(new FileBlob(FileChannel.open(path(key))));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  @Override
  public boolean exists(String key) {
    return Files.exists(path(key));
  }

  @Override
  public boolean create(String key, Content content) throws IOException {
    return DurableFiles.create(pathToWrite(key), content);
  }

  @Override
  public void put(String key, Content content) throws IOException {
    DurableFiles.replace(pathToWrite(key), content);
  }

  @Override
  public boolean replace(String key, String version, Content content) throws IOException {

    if (!exists(key)) {
      return false;
    }
    synchronized (IN_PROCESS) {
      try (FileChannel lock = openToWrite(path(LOCK))) {
        lock.lock();
        if (!hasVersion(key, version)) {
          return false;
        }

        DurableFiles.replace(path(key), content);
        return true;
      }
    }
  }

  private boolean hasVersion(String key, String version) throws IOException {
    Optional<Blob> found = get(key);
    if (found.isEmpty()) {
      return false;
    }
    try (Blob blob = found.get()) {
      return blob.version().equals(version);
    }
  }

  /** A counter is the length of a file, which racing writers can only make longer. */
  @Override
  public void raise(String key, long value) throws IOException {
    boolean isNew = !exists(key);
    try (FileChannel file = openToWrite(pathToWrite(key))) {
      file.write(ByteBuffer.allocate(1), value - 1);
      // The length is metadata, so flushing the content alone would not be enough.
      file.force(true);
    }
    if (isNew) {
      DurableFiles.syncFolder(DurableFiles.folderOf(path(key)));
    }
  }

  @Override
  public long counter(String key) throws IOException {
    try {
      return Files.size(path(key));
    } catch (NoSuchFileException e) {
      return 0;
    }
  }

  @Override
  public void delete(String key) throws IOException {
    Files.deleteIfExists(path(key));
  }

  @Override
  public List<String> directories(String prefix) throws IOException {
    return entries(root).stream()
        .filter(name -> name.startsWith(prefix) && Files.isDirectory(path(name)))
        .toList();
  }

  @Override
  public List<String> list(String directory) throws IOException {
    return entries(path(directory)).stream()
        .filter(name -> !name.endsWith(DurableFiles.DRAFT_SUFFIX))
        .map(name -> directory.isEmpty() ? name : directory + "/" + name)
        .toList();
  }

  @Override
  public void deleteDirectory(String directory) throws IOException {
    try {
      // Renamed first, so that a late writer cannot add to it while it is being deleted.
      Files.move(path(directory), path(DELETING + Digests.randomHex(8)));
    } catch (NoSuchFileException alreadyGone) {
      // What a crash left of it is deleted below.
    }
    for (String leftOver : directories(DELETING)) {
      try {
        DurableFiles.deleteTree(path(leftOver));
      } catch (NoSuchFileException alreadyGone) {
        // Another process is deleting it too.
      }
    }
  }

  @Override
  public void abortWrites(String directory) throws IOException {
    for (String name : entries(path(directory))) {
      if (name.endsWith(DurableFiles.DRAFT_SUFFIX)) {
        delete(directory + "/" + name);
      }
    }
  }

  private static List<String> entries(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.map(entry -> String.valueOf(entry.getFileName())).sorted().toList();
    } catch (NoSuchFileException e) {
      return List.of();
    }
  }

  private Path pathToWrite(String key) throws IOException {
    DurableFiles.makeFolders(DurableFiles.folderOf(path(key)));
    return path(key);
  }

  private static FileChannel openToWrite(Path file) throws IOException {
    return FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
  }

  @Override
  public String toString() {
    return root.toString();
  }
}
