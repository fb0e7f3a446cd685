package io.pagekeel.internal.activities.files.proof;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonParser;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.location.Sidecar;
import io.pagekeel.internal.contract.Evidence;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.Signed;
import io.pagekeel.internal.storage.Content;
import java.io.IOException;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The format of a proof: JSON Lines, with a header, the plan, then each page in the file's order.
 */
public final class ProofFile {
  /** What a proof's name adds to its file's. */
  public static final String ENDING = ".proof";

  static final int VERSION = 1;

  /** The version of a proof whose plan was made under a snapshot. */
  static final int UNDER_SNAPSHOT = 2;

  /** The version of a proof whose file has small pages in shared row groups. */
  static final int SHARED_ROW_GROUPS = 3;

  private ProofFile() {}

  /** The proof of a file or a manifest. A manifest's name begins with an underscore already. */
  public static Sidecar beside(Location file) {
    if (!file.name().equals(Manifest.NAME)) {
      return Sidecar.of(file, ENDING);
    }
    Location proof = file.withEnding(ENDING);
    return new Sidecar(file, ENDING, proof, proof);
  }

  /** The proof of a file that has just been published. It makes no request to a bucket. */
  public static Location ofPublished(String published) {
    Location file = Location.parse(published, Path.of(""));
    return file instanceof Location.InBucket ? beside(file).hidden() : beside(file).find();
  }

  /**
   * A proof's first line.
   *
   * @param asOf the instant that it claims every page to be of, if any
   */
  record Header(
      String kind,
      int version,
      boolean signed,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String asOf) {
    private static final String KIND = "pagekeel-proof";

    boolean isKnown() {
      return kind.equals(KIND) && version >= VERSION && version <= SHARED_ROW_GROUPS;
    }
  }

  public static void begin(WritableByteChannel proof, OpenPass pass, boolean sharesRowGroups)
      throws IOException {
    Signed plan = pass.stored().statement();
    int ofPlan = pass.plan().instant() == null ? VERSION : UNDER_SNAPSHOT;
    int version = sharesRowGroups ? SHARED_ROW_GROUPS : ofPlan;
    Content.json(
            new Header(Header.KIND, version, !plan.signature().isEmpty(), pass.conclusion().asOf()))
        .writeTo(proof);
    append(proof, plan);
  }

  public static void append(WritableByteChannel proof, Signed statement) throws IOException {
    Content.json(statement).writeTo(proof);
  }

  /** Reads a proof's plan, and then the evidence of each page. Nothing is verified. */
  public static Plan read(Location proof, Consumer<Evidence> pages) {
    return proof.read(
        in -> {
          try (JsonParser lines = Json.MAPPER.createParser(in)) {
            lines.readValueAs(Header.class);
            Plan plan = Json.read(lines.readValueAs(Signed.class).text(), Plan.class);
            while (lines.nextToken() != null) {
              pages.accept(Json.read(lines.readValueAs(Signed.class).text(), Evidence.class));
            }
            return plan;
          }
        });
  }
}
