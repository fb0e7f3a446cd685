package io.pagekeel.internal.activities.files.proof;

import com.google.common.base.Splitter;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SignatureVerifier;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The published export of a group, by its {@link GroupManifest}. */
public record StoredGroup(Location file) {
  /** A manifest that holds, and what the proof of each of its tables has shown, in order. */
  public record Verified(GroupManifest manifest, List<ExportVerifier.Verified> tables) {
    public boolean signed() {
      return tables.stream().allMatch(ExportVerifier.Verified::signed);
    }

    public long rows() {
      return tables.stream().mapToLong(ExportVerifier.Verified::rows).sum();
    }
  }

  /** The export of each table. Nothing is verified. */
  public List<StoredExport> exports() {
    return manifest().tables().stream().map(this::exportOf).toList();
  }

  /** Checks each table's files against their proof, and that proof against the manifest. */
  public Verified verify(SignatureVerifier trust) {
    GroupManifest manifest = manifest();
    long different = manifest.tables().stream().map(GroupManifest.Table::pass).distinct().count();
    if (different == 0 || different < manifest.tables().size()) {
      throw ExportVerifier.invalidAt("the manifest", "it lists no table, or one twice");
    }

    return new Verified(
        manifest,
        manifest.tables().stream().map(table -> verify(table, manifest.asOf(), trust)).toList());
  }

  private GroupManifest manifest() {
    return GroupManifest.read(file)
        .orElseThrow(
            () ->
                ExportVerifier.invalidAt(
                    "the manifest", "it is not a group's manifest of a version that is known"));
  }

  private StoredExport exportOf(GroupManifest.Table table) {
    boolean leavesFolder =
        Splitter.on('/').splitToStream(table.export()).anyMatch(Set.of("", ".", "..")::contains);
    if (leavesFolder) {
      throw invalid(table, "it is not below the manifest's folder");
    }
    return new StoredExport(file.folder().resolve(table.export()));
  }

  private ExportVerifier.Verified verify(
      GroupManifest.Table table, @Nullable String asOf, SignatureVerifier trust) {
    StoredExport export = exportOf(table);
    if (!export.file().exists()) {
      throw invalid(table, "it is missing");
    }
    if (!export.proof().exists()) {
      throw invalid(table, "its proof is missing");
    }

    ExportVerifier.Verified verified;
    try {
      verified = export.verify(trust);
    } catch (PagekeelException e) {
      throw e.code().error(place(table) + ", " + e.getMessage(), e.nextStep()).causedBy(e);
    }

    if (!verified.plan().pass().equals(table.pass())) {
      throw invalid(table, "it is of another run than the manifest");
    }
    if (!Objects.equals(verified.asOf(), table.asOf())
        || (asOf != null && !asOf.equals(verified.asOf()))) {
      throw invalid(table, "it is not of the instant that the manifest states");
    }
    if (!verified.plan().definition().table().equals(table.table())
        || verified.rows() != table.rows()
        || !GroupManifest.filesOf(file.folder(), table.export()).equals(table.files())) {
      throw invalid(table, "its table, rows or files are not as the manifest says");
    }
    return verified;
  }

  private static PagekeelException invalid(GroupManifest.Table table, String reason) {
    return ExportVerifier.invalidAt(place(table), reason);
  }

  private static String place(GroupManifest.Table table) {
    return "the file " + Json.write(table.export());
  }
}
