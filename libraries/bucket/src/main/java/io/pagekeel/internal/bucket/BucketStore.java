package io.pagekeel.internal.bucket;

import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.storage.Blob;
import io.pagekeel.internal.storage.Content;
import io.pagekeel.internal.storage.Store;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** A store under a prefix of a bucket that honours conditional writes. */
public final class BucketStore implements Store {
  private static final String PROBE = "conditions.json";

  /** Ends the name of an object that holds the key of an upload which its directory has begun. */
  private static final String UPLOAD = ".upload";

  private final S3Bucket bucket;
  private final BucketObjects objects;
  private final ConditionalWrites conditional;
  private final String prefix;

  /** Takes a prefix that is empty or ends in a slash. It connects to nothing yet. */
  public BucketStore(String bucket, String prefix) {
    this.bucket = new S3Bucket(bucket);
    this.objects = new BucketObjects(this.bucket);
    this.conditional = new ConditionalWrites(objects, prefix + PROBE);
    this.prefix = prefix;
  }

  @Override
  public void check() {
    try {
      conditional.check();
    } catch (IOException e) {
      throw PagekeelException.storage(toString(), e);
    }
  }

  @Override
  public Optional<Blob> get(String key) {
    return BucketBlob.open(bucket, prefix + key);
  }

  @Override
  public Optional<Blob> getWhole(String key) throws IOException {
    return DownloadedBlob.fetch(bucket, prefix + key);
  }

  @Override
  public int readsAtOnce() {
    return S3Bucket.REQUESTS_AT_ONCE;
  }

  @Override
  public boolean exists(String key) {
    return objects.head(prefix + key).isPresent();
  }

  @Override
  public boolean create(String key, Content content) throws IOException {
    return conditional.create(prefix + key, content);
  }

  @Override
  public void put(String key, Content content) throws IOException {
    if (!objects.put(prefix + key, content, put -> put)) {
      throw new IOException("the store did not take it");
    }
  }

  @Override
  public boolean replace(String key, String version, Content content) throws IOException {
    return conditional.replace(prefix + key, version, content);
  }

  @Override
  public void raise(String key, long value) throws IOException {
    boolean raised = false;
    while (!raised) {
      Optional<Blob> found = get(key);
      if (found.isEmpty()) {
        raised = create(key, Content.json(value));
        continue;
      }
      try (Blob counter = found.get()) {
        raised = number(counter) >= value || replace(key, counter.version(), Content.json(value));
      }
    }
  }

  @Override
  public long counter(String key) throws IOException {
    Optional<Blob> found = get(key);
    if (found.isEmpty()) {
      return 0;
    }
    try (Blob counter = found.get()) {
      return number(counter);
    }
  }

  private static long number(Blob counter) throws IOException {
    return Json.MAPPER.readValue(counter.read(0), Long.class);
  }

  @Override
  public void delete(String key) {
    objects.delete(prefix + key);
  }

  @Override
  public List<String> directories(String beginning) {
    return objects.folders(prefix + beginning).stream()
        .map(folder -> folder.substring(prefix.length(), folder.length() - 1))
        .sorted()
        .toList();
  }

  @Override
  public List<String> list(String directory) {
    return objects.keys(prefixOf(directory)).stream()
        .map(key -> key.substring(prefix.length()))
        .sorted()
        .toList();
  }

  @Override
  public void deleteDirectory(String directory) {
    objects.forEachPageOfKeys(
        prefixOf(directory),
        keys -> {
          abortUploads(keys);
          objects.deleteAll(keys);
        });
  }

  @Override
  public void abortWrites(String directory) {
    objects.forEachPageOfKeys(prefixOf(directory), this::abortUploads);
  }

  private String prefixOf(String directory) {
    return directory.isEmpty() ? prefix : prefix + directory + "/";
  }

  /**
   * Begins an upload that is aborted with {@code directory} of this store.
   *
   * @param key any in the same bucket
   * @param mostBytes how large the object may become
   */
  public Upload upload(String directory, String key, long mostBytes) throws IOException {
    // Not every store can list the uploads under a prefix, so the key is noted first.
    put(directory + "/" + Digests.id(key) + UPLOAD, Content.json(key));
    return uploads().begin(key, mostBytes);
  }

  public Uploads uploads() {
    return new Uploads(bucket);
  }

  /** Takes whole keys. */
  private void abortUploads(List<String> keys) {
    for (String key : keys) {
      Optional<Blob> note = key.endsWith(UPLOAD) ? BucketBlob.open(bucket, key) : Optional.empty();
      if (note.isPresent()) {
        try (Blob blob = note.get()) {
          uploads().abortAll(Json.MAPPER.readValue(blob.read(0), String.class));
        } catch (IOException e) {
          throw PagekeelException.storage(bucket.url(key), e);
        }
      }
    }
  }

  @Override
  public String toString() {
    return bucket.url(prefix).replaceFirst("/$", "");
  }
}
