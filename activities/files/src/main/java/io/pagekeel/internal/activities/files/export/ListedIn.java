package io.pagekeel.internal.activities.files.export;

import com.fasterxml.jackson.core.JsonParser;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.files.proof.GroupManifest;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.storage.Blob;
import io.pagekeel.internal.storage.Content;
import java.io.IOException;
import java.util.Optional;

/**
 * Says which group's manifest lists an export. Whoever replaces that export deletes the manifest
 * first, under whatever job's name. It lies beside the ledgers, since it must outlive them.
 *
 * @param manifest relative to the export's root
 */
record ListedIn(int version, String manifest) {
  private static final int VERSION = 1;

  /** To be called before that manifest is written. Both names are relative to the root. */
  static void note(Location root, String export, String manifest) throws IOException {
    ListedIn wanted = new ListedIn(VERSION, manifest);
    if (of(root, export).filter(wanted::equals).isEmpty()) {
      place(root, export).write(Content.json(wanted));
    }
  }

  /** The manifest that lists the export with this name, if there is one. */
  static Optional<Location> find(Location root, String export) throws IOException {
    return of(root, export)
        .filter(listed -> listed.stillLists(root, export))
        .map(listed -> root.resolve(listed.manifest));
  }

  private boolean stillLists(Location root, String export) {
    String folder = manifest.substring(0, manifest.lastIndexOf('/') + 1);
    return GroupManifest.read(root.resolve(manifest)).stream()
        .flatMap(found -> found.tables().stream())
        .anyMatch(table -> export.equals(folder + table.export()));
  }

  private static Optional<ListedIn> of(Location root, String export) throws IOException {
    Location place = place(root, export);
    Optional<Blob> found = place.folder().store().get(place.name());
    if (found.isEmpty()) {
      return Optional.empty();
    }

    try (Blob blob = found.get();
        JsonParser parser = Json.MAPPER.createParser(blob.read(0))) {
      return Optional.of(LedgerRecords.parse(place.toString(), parser, ListedIn.class));
    }
  }

  private static Location place(Location root, String export) {
    return root.resolve(".pagekeel/listed").resolve(Digests.id(export) + ".json");
  }
}
