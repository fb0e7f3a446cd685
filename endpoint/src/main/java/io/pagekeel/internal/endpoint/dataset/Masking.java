package io.pagekeel.internal.endpoint.dataset;

import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Mask;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A dataset's masks. PostgreSQL applies them, so no masked value leaves the source.
 *
 * @param columns by their names as the operator has written them
 * @param secret keys {@code hash} and {@code email}
 */
public record Masking(Map<String, Mask> columns, Supplier<byte[]> secret) {
  public static final Masking NONE = new Masking(Map.of(), () -> new byte[0]);

  /** The secret is a setting of the transaction, so that no statement's text holds it. */
  static final String SECRET_SETTING = "pagekeel.mask_secret";

  /** With a value of up to 39 bytes, this fills one block of SHA-256. */
  private static final int SECRET_BYTES = 16;

  private static final int SECRET_ID_LENGTH = 8;

  /** Other masks, with the same secret. */
  public Masking of(Map<String, Mask> others) {
    return new Masking(others, secret);
  }

  /** What a transaction needs in order to read the masked columns. */
  Map<String, String> secrets() {
    if (columns.values().stream().noneMatch(Mask::usesSecret)) {
      return Map.of();
    }
    return Map.of(SECRET_SETTING, HexFormat.of().formatHex(secret.get(), 0, SECRET_BYTES));
  }

  /** The mask of each of the relation's columns that has one. */
  Map<Column, Mask> resolve(Relation relation) {
    Map<Column, Mask> masks = new LinkedHashMap<>();
    columns.forEach(
        (written, mask) -> {
          Column column = relation.column(written);
          if (masks.put(column, mask) != null) {
            throw ErrorCode.INVALID_CONFIGURATION.error(
                "\"mask\" names "
                    + Sql.identifier(column.name())
                    + " of "
                    + relation.name()
                    + " twice",
                "Remove one of them.");
          }
        });
    return masks;
  }

  /** Null if the dataset serves no masked column. */
  static TableLayout.@Nullable Masks describe(Dataset dataset) {
    SortedMap<String, Mask> served = dataset.masks();
    if (served.isEmpty()) {
      return null;
    }
    String secret = dataset.spec().subset().masking().secrets().get(SECRET_SETTING);
    String secretId =
        secret == null ? "" : Digests.id(SECRET_SETTING, secret).substring(0, SECRET_ID_LENGTH);
    return new TableLayout.Masks(served, secretId);
  }
}
