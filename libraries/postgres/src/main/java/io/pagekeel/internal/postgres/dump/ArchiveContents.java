package io.pagekeel.internal.postgres.dump;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Schema;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reads the table of contents of an archive in pg_dump's custom format, as {@code
 * pg_backup_archiver.c} writes it.
 */
public final class ArchiveContents {
  private static final String MAGIC = "PGDMP";

  /**
   * The minor versions of the format: 14 is that of pg_dump 12, and 16 that of pg_dump 17 and 18.
   */
  private static final int OLDEST = 14;

  private static final int WITH_COMPRESSION_METHOD = 15;
  private static final int WITH_RELKIND = 16;
  private static final int NEWEST = 16;
  private static final int FIELDS_OF_A_TIME = 7;
  private static final int POST_DATA = 4;

  private final ByteBuffer archive;
  private final int version;
  private final int integerBytes;
  private final int offsetBytes;

  private ArchiveContents(byte[] bytes) {
    archive = ByteBuffer.wrap(bytes);
    String magic = text(MAGIC.length());
    int major = archive.get();
    version = archive.get();
    if (!magic.equals(MAGIC) || major != 1 || version < OLDEST || version > NEWEST) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "pg_dump writes archives of format "
              + major
              + "."
              + version
              + ", which this release of Pagekeel cannot read",
          "Put a pg_dump of PostgreSQL 14 to 18 first on the PATH.");
    }
    skip(/* the revision */ 1);
    integerBytes = archive.get();
    offsetBytes = archive.get();
  }

  public static List<Schema.Definition> read(byte[] archive) {
    try {
      return new ArchiveContents(archive).entries();
    } catch (BufferUnderflowException | IllegalArgumentException e) {
      throw ErrorCode.INVALID_CONFIGURATION
          .error(
              "pg_dump has written an archive that is cut short or garbled",
              "If the pg_dump on the PATH is a script, let it pass the output on unchanged.")
          .causedBy(e);
    }
  }

  private List<Schema.Definition> entries() {
    skip(/* the kind of archive */ 1);
    skip(/* its compression */ version >= WITH_COMPRESSION_METHOD ? 1 : 1 + integerBytes);
    skip(FIELDS_OF_A_TIME * (1 + integerBytes));
    skipStrings(/* the database's name, the server's version and pg_dump's */ 3);
    return Stream.generate(this::entry).limit(integer()).toList();
  }

  private Schema.Definition entry() {
    int number = integer();
    skip(/* whether it has rows */ 1 + integerBytes);
    skipStrings(/* the oid of its catalogue */ 1);
    long oid = Long.parseLong(string().orElse("0"));
    String name = string().orElse("");
    String kind = string().orElse("");
    boolean afterRows = integer() == POST_DATA;
    String create = string().orElse("").strip();
    String drop = string().orElse("").strip();
    skipStrings(/* the COPY statement */ 1);
    String schema = string().orElse("");
    skipStrings(/* the tablespace and the access method */ 2);
    skip(version >= WITH_RELKIND ? 1 + integerBytes : 0);
    skipStrings(/* the owner, and whether it has oids */ 2);
    List<Integer> needs = new ArrayList<>();
    for (Optional<String> needed = string(); needed.isPresent(); needed = string()) {
      needs.add(Integer.valueOf(needed.get()));
    }
    skip(/* where its rows lie */ 1 + offsetBytes);
    return new Schema.Definition(number, kind, schema, name, oid, afterRows, create, drop, needs);
  }

  /** A sign, and then the bytes from the lowest. */
  private int integer() {
    boolean negative = archive.get() != 0;
    int magnitude = 0;
    for (int i = 0; i < integerBytes; i++) {
      magnitude |= Byte.toUnsignedInt(archive.get()) << (Byte.SIZE * i);
    }
    return negative ? -magnitude : magnitude;
  }

  private Optional<String> string() {
    int length = integer();
    return length < 0 ? Optional.empty() : Optional.of(text(length));
  }

  private String text(int length) {
    int start = archive.position();
    skip(length);
    return new String(archive.array(), start, length, UTF_8);
  }

  private void skipStrings(int count) {
    for (int i = 0; i < count; i++) {
      skip(Math.max(0, integer()));
    }
  }

  private void skip(int bytes) {
    checkArgument(bytes >= 0);
    archive.position(archive.position() + bytes);
  }
}
