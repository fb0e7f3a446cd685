package io.pagekeel.internal.activities.iceberg.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Ints;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.storage.Blob;
import io.pagekeel.internal.storage.Content;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The numbered metadata files of a table without a catalogue, named as Iceberg's Hadoop tables name
 * them. Creating the next one is the commit. The hint follows, for readers.
 */
public record MetadataVersions(Location folder) {
  static final int NONE = 0;

  public static final String ENDING = ".metadata.json";

  private static final String HINT = "version-hint.text";
  private static final Pattern NUMBERED = Pattern.compile("v(\\d{1,9})" + Pattern.quote(ENDING));

  /**
   * The files that readers go by: pyiceberg takes the hinted one, and Spark the latest. Empty if
   * there is no hint.
   */
  public List<Location> current() {
    int hinted = hint();
    return hinted == NONE
        ? List.of()
        : Stream.of(hinted, latest()).distinct().map(this::file).toList();
  }

  Location file(int version) {
    return folder.resolve("v" + version + ENDING);
  }

  int latest() {
    int version = hint();
    if (version == NONE) {
      return TablePlace.list(folder).stream()
          .map(NUMBERED::matcher)
          .filter(Matcher::matches)
          .mapToInt(name -> Integer.parseInt(name.group(1)))
          .max()
          .orElse(NONE);
    }
    while (file(version + 1).exists()) {
      version++;
    }
    return version;
  }

  /** Of racing writers, only the first gets true. */
  boolean create(int version, String json) {
    try {
      return folder.store().create(file(version).name(), text(json));
    } catch (IOException e) {
      throw PagekeelException.storage(file(version), e);
    }
  }

  /** It never lowers the hint, so a stalled writer cannot take readers back. */
  void raiseHint(int version) {
    try {
      boolean isRaised = version == NONE;
      while (!isRaised) {
        isRaised = tryToRaiseHint(version);
      }
    } catch (IOException e) {
      throw PagekeelException.storage(folder.resolve(HINT), e);
    }
  }

  private boolean tryToRaiseHint(int version) throws IOException {
    Content number = text(Integer.toString(version));
    Optional<Blob> found = folder.store().get(HINT);
    if (found.isEmpty()) {
      return folder.store().create(HINT, number);
    }
    try (Blob hint = found.get()) {
      return numberIn(hint) >= version || folder.store().replace(HINT, hint.version(), number);
    }
  }

  private int hint() {
    try {
      Optional<Blob> found = folder.store().get(HINT);
      if (found.isEmpty()) {
        return NONE;
      }
      try (Blob hint = found.get()) {
        return numberIn(hint);
      }
    } catch (IOException e) {
      throw PagekeelException.storage(folder.resolve(HINT), e);
    }
  }

  /** A hint that is no number says nothing. */
  private static int numberIn(Blob hint) throws IOException {
    return requireNonNullElse(
        Ints.tryParse(new String(hint.read(0).readAllBytes(), UTF_8).strip()), NONE);
  }

  private static Content text(String text) {
    return Content.of(ByteBuffer.wrap(text.getBytes(UTF_8)));
  }
}
