package io.pagekeel.internal.starter.cli;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Streams;
import io.pagekeel.internal.activities.engine.dataset.TrustedKeys;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.files.proof.ExportVerifier;
import io.pagekeel.internal.activities.files.proof.GroupManifest;
import io.pagekeel.internal.activities.files.proof.Manifest;
import io.pagekeel.internal.activities.files.proof.ProofFile;
import io.pagekeel.internal.activities.files.proof.StoredExport;
import io.pagekeel.internal.activities.files.proof.StoredGroup;
import io.pagekeel.internal.activities.iceberg.catalog.MetadataVersions;
import io.pagekeel.internal.activities.iceberg.snapshot.StoredTable;
import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Jwks;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import io.pagekeel.internal.starter.config.sink.IcebergKind;
import io.pagekeel.internal.web.Proxies;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Check an export against its proof, offline.",
    footer = "%nExample:%n  pagekeel verify invoices.parquet")
final class VerifyCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "FILE",
      description =
          "The export, or the manifest of its parts or of a group. Proofs lie beside the files.")
  String file = "";

  @Option(
      names = "--trust",
      paramLabel = "JWKS",
      description = "The public keys to trust. Default: the local ones.")
  @Nullable String trust;

  @Option(
      names = "--allow-unsigned",
      description = "Accept a proof that nobody signed, such as that of an API's export.")
  boolean allowUnsigned;

  @Mixin CommonOptions options = new CommonOptions();

  @Override
  public Integer call() {
    Optional<StoredTable> table = table();
    if (table.isPresent()) {
      return report(checked(table.get()::verify));
    }

    Location named = named();
    if (GroupManifest.isAt(named) && named.exists()) {
      StoredGroup.Verified group = checked(new StoredGroup(named)::verify);
      refuseUnsigned(group.signed());
      Terminal.OUT.println(options.json ? json(group) : text(group));
      return ExitStatus.OK;
    }

    return report(checked(export(named)::verify));
  }

  private int report(ExportVerifier.Verified verified) {
    refuseUnsigned(verified.signed());
    Terminal.OUT.println(options.json ? Json.write(json(file, verified)) : text(verified));
    return ExitStatus.OK;
  }

  private <T> T checked(Function<SignatureVerifier, T> check) {
    Jwks keys = trustedKeys();
    try {
      return check.apply(new SignatureVerifier(() -> keys));
    } catch (PagekeelException e) {
      if (e.code() != ErrorCode.PROOF_INVALID) {
        throw e;
      }
      throw e.code()
          .error("the proof of " + file + " does not hold at " + e.getMessage(), e.nextStep());
    }
  }

  private void refuseUnsigned(boolean signed) {
    if (!signed && !allowUnsigned) {
      throw ErrorCode.PROOF_INVALID.error(
          "the proof of "
              + file
              + " is unsigned, so anyone who altered the file could have written it",
          "The export of a table is always signed, so do not rely on one that is not. For the"
              + " export of an API, add --allow-unsigned.");
    }
  }

  /** Empty unless it names an Iceberg table. */
  private Optional<StoredTable> table() {
    boolean hasScheme = file.startsWith(IcebergKind.SCHEME);
    Location named =
        Location.parse(hasScheme ? file.substring(IcebergKind.SCHEME.length()) : file, Path.of(""));
    boolean isFile = named instanceof Location.OnDisk disk && Files.isRegularFile(disk.path());
    Optional<StoredTable> table =
        isFile && !named.name().endsWith(MetadataVersions.ENDING)
            ? Optional.empty()
            : StoredTable.at(named);
    if (hasScheme && table.isEmpty()) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "there is no Iceberg table at " + named,
          "Name a table's folder, LAKE/SCHEMA/TABLE. For a table in a catalogue, name its current"
              + " metadata file.");
    }
    return table;
  }

  /** A folder stands for the manifest of its parts. */
  private Location named() {
    Location named = Location.parse(file, Path.of(""));
    if (named instanceof Location.InBucket) {
      named.checkPlace();
    }

    boolean isFolder = named instanceof Location.OnDisk disk && Files.isDirectory(disk.path());
    return isFolder ? named.resolve(Manifest.NAME) : named;
  }

  private StoredExport export(Location named) {
    StoredExport export = StoredExport.named(named);
    if (!export.file().exists() || file.endsWith(ProofFile.ENDING)) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "there is no export at " + file,
          "Name the exported file itself, or the manifest of its parts or of its group. A group has"
              + " one only after a run in which every table completed.");
    }
    if (!export.proof().exists()) {
      throw ErrorCode.PROOF_INVALID.error(
          file + " has no proof", "Put " + export.proof().name() + " beside it.");
    }
    return export;
  }

  private Jwks trustedKeys() {
    if (trust != null) {
      URI location = TrustedKeys.locate(trust, Path.of(""));
      return new TrustedKeys(location, null, Proxies.of(System.getenv())).read();
    }
    KeyRing local = new KeyRing(options.home());
    return local.exists() ? local.publicKeys() : new Jwks(List.of());
  }

  private static ObjectNode json(String name, ExportVerifier.Verified verified) {
    Plan plan = verified.plan();
    return Json.MAPPER
        .createObjectNode()
        .put("file", name)
        .put("valid", true)
        .put("signed", verified.signed())
        .put("pass", plan.pass())
        .put("rows", verified.rows())
        .put("pages", verified.pages())
        .put("as_of", verified.asOf())
        .put("snapshot_at", plan.snapshotAt())
        .putPOJO("scope", plan.definition());
  }

  private String json(StoredGroup.Verified group) {
    ObjectNode json =
        Json.MAPPER
            .createObjectNode()
            .put("file", file)
            .put("valid", true)
            .put("signed", group.signed())
            .put("rows", group.rows())
            .put("as_of", group.manifest().asOf());
    Streams.zip(
            group.manifest().tables().stream(),
            group.tables().stream(),
            (listed, verified) -> json(listed.export(), verified))
        .forEach(json.putArray("tables")::add);
    return Json.write(json);
  }

  private static String text(StoredGroup.Verified group) {
    StringJoiner lines = new StringJoiner("\n");
    lines.add(
        (group.signed()
                ? "The proofs hold: "
                : "The files match their proofs, some of which are UNSIGNED: ")
            + Terminal.count(group.rows(), "row", "rows")
            + " in "
            + Terminal.count(group.tables().size(), "table", "tables")
            + ".");
    group.tables().forEach(table -> lines.add("Listing: " + Terminal.printable(listing(table))));
    return lines
        .add(
            "As of:   "
                + Terminal.printable(requireNonNullElse(group.manifest().asOf(), "no one instant")))
        .toString();
  }

  /** The result, with the export's filters: a valid proof covers only the rows that they select. */
  private static String text(ExportVerifier.Verified verified) {
    Scope scope = verified.plan().definition();
    if (!verified.signed()) {
      return "The file matches its proof, which is UNSIGNED: "
          + Terminal.count(verified.rows(), "row", "rows")
          + " in "
          + Terminal.count(verified.pages(), "page", "pages")
          + " from "
          + Terminal.printable(scope.table())
          + ".\n"
          + "Checked: each page's digest, their order, and the recorded end of the listing.\n"
          + "Not checked: that the source served them. Anyone can write an unsigned proof.";
    }
    return "The proof holds: "
        + Terminal.count(verified.rows(), "row", "rows")
        + " in "
        + Terminal.count(verified.pages(), "signed page", "signed pages")
        + ", up to the signed end.\nListing: "
        + Terminal.printable(listing(verified))
        + "\nAs of:   "
        + Terminal.printable(requireNonNullElse(verified.asOf(), "no one instant"));
  }

  private static String listing(ExportVerifier.Verified verified) {
    Plan plan = verified.plan();
    Scope scope = plan.definition();
    StringBuilder text = new StringBuilder(scope.table());
    if (!scope.order().isEmpty()) {
      text.append(" by ").append(String.join(", ", scope.order()));
    }
    if (scope.tenant() != null) {
      text.append("; tenant ").append(scope.tenant());
    }
    if (scope.environment() != null) {
      text.append("; environment ").append(scope.environment());
    }
    if (!scope.filters().isEmpty()) {
      text.append("; filters ").append(Json.write(scope.filters()));
    }
    scope.conditions().stream()
        .filter(condition -> condition.matches("(?s)(where|without|mask) .*"))
        .forEach(condition -> text.append("; ").append(condition));
    if (plan.reading().changedFrom() != null) {
      text.append("; changed from ")
          .append(plan.reading().changedFrom())
          .append(" until ")
          .append(plan.reading().changedBefore());
    }
    if (verified.asOf() != null && plan.snapshot() == null) {
      return text.append("; ").append(Consistency.SNAPSHOT).toString();
    }
    text.append("; ").append(scope.consistency());
    if (plan.snapshotAt() != null) {
      text.append(" at ").append(plan.snapshotAt());
    }
    return text.toString();
  }
}
