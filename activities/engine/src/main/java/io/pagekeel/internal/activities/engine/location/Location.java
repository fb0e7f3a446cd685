package io.pagekeel.internal.activities.engine.location;

import io.pagekeel.internal.bucket.BucketStore;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.storage.Blob;
import io.pagekeel.internal.storage.Content;
import io.pagekeel.internal.storage.DurableFiles;
import io.pagekeel.internal.storage.FolderStore;
import io.pagekeel.internal.storage.Store;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A file or a folder, on a disk or in a bucket. Its text form names it in messages. */
public sealed interface Location {

  /**
   * What a user has written: a path, which may be relative to {@code base} or begin with {@code
   * ~/}, or an {@code s3://} URL.
   */
  static Location parse(String written, Path base) {
    Matcher scheme = Pattern.compile("(?i)\\s*([a-z][a-z0-9+.-]*://|s3:/).*").matcher(written);
    if (scheme.matches()) {
      return InBucket.parse(scheme.group(1), written.substring(scheme.end(1)));
    }
    try {
      boolean inHome = written.startsWith("~/");
      Path path =
          inHome
              ? Path.of(System.getProperty("user.home"), written.substring(2))
              : base.resolve(written);
      return new OnDisk(path.toAbsolutePath().normalize());
    } catch (InvalidPathException e) {
      throw ErrorCode.INVALID_CONFIGURATION
          .error(
              Json.write(written) + " cannot name a file here: " + e.getReason(),
              "Choose another name, or set LANG to a locale with UTF-8.")
          .causedBy(e);
    }
  }

  /** The location at this relative path, which has slashes between its names. */
  Location resolve(String below);

  Location folder();

  String name();

  /** What lies in it, if it is a folder. */
  Store store();

  /** Refuses a place where this file could never be written. It changes nothing. */
  void checkPlace();

  /** A token that changes whenever the file is written again. */
  String edition() throws IOException;

  default Location withEnding(String ending) {
    return folder().resolve(name() + ending);
  }

  default Blob open() throws IOException {
    return folder().store().get(name()).orElseThrow(() -> new NoSuchFileException(toString()));
  }

  /** Makes something of a file's bytes. */
  interface Reader<T> {
    T read(InputStream bytes) throws IOException;
  }

  /** Reads the file, and names it if that fails. */
  default <T> T read(Reader<T> reader) {
    try (Blob blob = open()) {
      return reader.read(blob.read(0));
    } catch (IOException e) {
      throw PagekeelException.storage(this, e);
    }
  }

  /** Reads the whole file. */
  default String sha256() {
    MessageDigest digest = Digests.sha256();
    read(in -> new DigestInputStream(in, digest).transferTo(OutputStream.nullOutputStream()));
    return HexFormat.of().formatHex(digest.digest());
  }

  default boolean exists() {
    try {
      return folder().store().exists(name());
    } catch (IOException e) {
      throw PagekeelException.storage(this, e);
    }
  }

  /** Replaces the file as a whole. */
  default void write(Content content) throws IOException {
    folder().store().put(name(), content);
  }

  /** Deletes the file for good, before anything that follows. */
  default void delete() throws IOException {
    folder().store().delete(name());
  }

  /** An absolute path. */
  record OnDisk(Path path) implements Location {
    @Override
    public OnDisk resolve(String below) {
      return new OnDisk(path.resolve(below).normalize());
    }

    @Override
    public OnDisk folder() {
      return new OnDisk(DurableFiles.folderOf(path));
    }

    @Override
    public String name() {
      return String.valueOf(path.getFileName());
    }

    @Override
    public FolderStore store() {
      return new FolderStore(path);
    }

    @Override
    public void checkPlace() {
      DurableFiles.checkPlace(path);
    }

    @Override
    public void delete() throws IOException {
      Files.deleteIfExists(path);
      DurableFiles.syncFolder(DurableFiles.folderOf(path));
    }

    @Override
    public String edition() throws IOException {
      BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
      return Digests.id(file.lastModifiedTime().toString(), file.size());
    }

    @Override
    public String toString() {
      return path.toString();
    }
  }

  /** A key, or the beginning of keys, with no slash at either end. */
  record InBucket(String bucket, String key) implements Location {
    /**
     * Parses an {@code s3://} URL. The error for another scheme does not quote the URL, which may
     * hold a password.
     */
    private static InBucket parse(String scheme, String rest) {
      if (!scheme.equalsIgnoreCase("s3://")) {
        throw ErrorCode.INVALID_CONFIGURATION.error(
            "a name that begins with " + scheme + " is neither a path nor a bucket's",
            "Write a path, or s3://BUCKET/KEY. Other stores that speak S3 are reached with"
                + " AWS_ENDPOINT_URL.");
      }
      OptionalModules.requireBuckets();
      String[] bucketAndKey = rest.split("/", 2);
      if (!bucketAndKey[0].matches("[\\w.-]{3,255}")) {
        throw ErrorCode.INVALID_CONFIGURATION.error(
            "the s3:// URL does not name a bucket and a key",
            "Write s3://BUCKET/KEY. Credentials come from the AWS_* variables, and a host from"
                + " AWS_ENDPOINT_URL.");
      }
      return new InBucket(bucketAndKey[0], "")
          .resolve(bucketAndKey.length == 1 ? "" : bucketAndKey[1]);
    }

    @Override
    public InBucket resolve(String below) {
      List<String> names =
          Stream.of((key + "/" + below).split("/")).filter(name -> !name.isEmpty()).toList();
      if (names.contains(".") || names.contains("..")) {
        throw ErrorCode.INVALID_CONFIGURATION.error(
            "a key in the bucket \"" + bucket + "\" has . or .. between its slashes",
            "Write the key in full.");
      }
      return new InBucket(bucket, String.join("/", names));
    }

    @Override
    public InBucket folder() {
      return new InBucket(bucket, key.substring(0, Math.max(0, key.lastIndexOf('/'))));
    }

    @Override
    public String name() {
      return key.substring(key.lastIndexOf('/') + 1);
    }

    @Override
    public BucketStore store() {
      return new BucketStore(bucket, key.isEmpty() ? "" : key + "/");
    }

    /** Listing shows whether the bucket exists, and takes the credentials. */
    @Override
    public void checkPlace() {
      var unused = folder().store().directories(name());
    }

    @Override
    public String edition() throws IOException {
      try (Blob blob = open()) {
        return Digests.id(blob.version());
      }
    }

    @Override
    public String toString() {
      return "s3://" + bucket + "/" + key;
    }
  }
}
