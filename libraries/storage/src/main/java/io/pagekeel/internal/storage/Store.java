package io.pagekeel.internal.storage;

import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Objects by key, with only the promises that both a folder and a bucket can keep. Each write is
 * whole or not at all, and durable once it returns. Several processes may use one store at once.
 *
 * <p>A key is a name, or a directory and a name with a slash between them. Directories need not be
 * made. The text form of a store says where it is.
 */
public interface Store {
  /** Refuses a place that cannot keep these promises. */
  default void check() {}

  /** How many reads are worth having under way at once. */
  default int readsAtOnce() {
    return 1;
  }

  Optional<Blob> get(String key) throws IOException;

  /** Like {@link #get}, for an object that will be read to its end. */
  default Optional<Blob> getWhole(String key) throws IOException {
    return get(key);
  }

  boolean exists(String key) throws IOException;

  /**
   * Writes the object unless it exists. Of racing writers the first wins, and only it gets true.
   */
  boolean create(String key, Content content) throws IOException;

  /** Writes the object, whatever was there. */
  void put(String key, Content content) throws IOException;

  /**
   * Writes the object if it exists and still has that {@link Blob#version}. It may also return
   * false for a write that another has replaced since.
   */
  boolean replace(String key, String version, Content content) throws IOException;

  /** Raises a counter to {@code value}, unless it is that high already. */
  void raise(String key, long value) throws IOException;

  /** The value of a counter. It is 0 until it is raised. */
  long counter(String key) throws IOException;

  void delete(String key) throws IOException;

  /** The directories whose names begin with {@code prefix}. */
  List<String> directories(String prefix) throws IOException;

  /**
   * The keys of the objects in a directory, in order. The empty name stands for the store itself.
   */
  List<String> list(String directory) throws IOException;

  /** Deletes every object in a directory. */
  void deleteDirectory(String directory) throws IOException;

  /** Frees the room of a directory's unfinished writes. Any that is still under way may fail. */
  void abortWrites(String directory) throws IOException;
}
