package io.pagekeel.internal.activities.files.proof;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.storage.Blob;
import java.io.CharConversionException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The files of a group's export, all of which one run has published.
 *
 * @param asOf the instant that every table is of, if there is one
 */
public record GroupManifest(String kind, int version, @Nullable String asOf, List<Table> tables) {
  public static final String PREFIX = "_manifest-";
  public static final String ENDING = ".json";

  private static final String KIND = "pagekeel-group";
  private static final int VERSION = 1;

  /**
   * One table's export. Names are relative to the manifest's folder.
   *
   * @param export its file, or the manifest of its parts
   * @param files those that hold its rows
   */
  public record Table(
      String table,
      String pass,
      @Nullable String asOf,
      long rows,
      String export,
      List<String> files) {}

  public GroupManifest {
    tables = List.copyOf(tables);
  }

  public static GroupManifest of(@Nullable String asOf, List<Table> tables) {
    return new GroupManifest(KIND, VERSION, asOf, tables);
  }

  /** Whether a file can only be such a manifest. Unlike an export, it has no proof of its own. */
  public static boolean isAt(Location file) {
    return file.name().endsWith(ENDING)
        && !file.name().equals(Manifest.NAME)
        && !ProofFile.beside(file).find().exists();
  }

  /** Empty if there is no such file, or it is not a manifest of this version. */
  public static Optional<GroupManifest> read(Location file) {
    try {
      Optional<Blob> found = file.folder().store().get(file.name());
      if (found.isEmpty()) {
        return Optional.empty();
      }
      try (Blob blob = found.get()) {
        return Optional.ofNullable(Json.MAPPER.readValue(blob.read(0), GroupManifest.class))
            .filter(manifest -> manifest.kind.equals(KIND) && manifest.version == VERSION);
      }
    } catch (JsonProcessingException | CharConversionException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw PagekeelException.storage(file, e);
    }
  }

  /** The files that hold the rows of the export with this name in {@code folder}. */
  public static List<String> filesOf(Location folder, String export) {
    Location file = folder.resolve(export);
    if (!file.name().equals(Manifest.NAME)) {
      return List.of(export);
    }

    String beside = export.substring(0, export.lastIndexOf('/') + 1);
    return Manifest.read(file).stream()
        .flatMap(parts -> parts.files().stream())
        .map(part -> beside + part.name())
        .toList();
  }
}
