package io.pagekeel.internal.endpoint.dataset;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Mask;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.Set;

/** The expression that masks one column of a relation. */
record MaskedColumn(Relation relation, Column column, Mask mask) {
  private static final Set<String> TEXT_TYPES = Set.of("text", "varchar", "bpchar");
  private static final int UUID_BYTES = 16;

  /** The column as callers get it. */
  Column served() {
    return column.computedAs(expression(column.expression()));
  }

  /**
   * Takes an expression of the column's type. The result has that type too, beneath any domains.
   */
  String expression(String original) {
    return "(" + uncast(original) + ")::" + column.base().spelling();
  }

  /** The masked value before a cast, which would cut text to the column's length. */
  String uncast(String original) {
    return switch (mask.kind()) {
      case NULL -> nothing();
      case VALUE ->
          "case num_nulls(%s) when 0 then %s end"
              .formatted(original, Sql.literal(requireNonNull(mask.value())));
      case HASH -> hash(original);
      case EMAIL -> hashOfText(original, "text") + " || " + Sql.literal(Mask.EMAIL_SUFFIX);
    };
  }

  private String nothing() {
    if (!column.nullable()) {
      throw misfit("the column is NOT NULL");
    }
    return "null";
  }

  private String hash(String original) {
    return switch (column.base().builtIn() ? column.base().name() : "") {
      case "uuid" -> "encode(" + digest("uuid_send(" + original + ")", UUID_BYTES) + ", 'hex')";
      case "bytea" -> digest(original, UUID_BYTES);
      default -> hashOfText(original, "text, uuid and bytea");
    };
  }

  /** Takes the types that this kind of mask is for, for the message. */
  private String hashOfText(String original, String types) {
    if (!isText()) {
      throw misfit("that mask is for " + types);
    }
    if (column.nondeterministic()) {
      throw misfit("its collation takes different texts for equal, and their hashes would differ");
    }
    // Two values that citext takes for equal must stay equal.
    String text =
        isCitext() ? "lower(" + original + "::text collate \"default\")" : original + "::text";
    return "encode(" + digest("textsend(" + text + ")", Mask.HASH_LENGTH / 2) + ", 'hex')";
  }

  /**
   * A part of SHA-256 over the secret and the value. With half of it withheld, nobody can extend
   * it.
   */
  private static String digest(String bytes, int length) {
    String secret = "(select decode(current_setting('" + Masking.SECRET_SETTING + "'), 'hex'))";
    return "substr(sha256(%s || %s), 1, %d)".formatted(secret, bytes, length);
  }

  boolean isText() {
    return isCitext() || (column.base().builtIn() && TEXT_TYPES.contains(column.base().name()));
  }

  private boolean isCitext() {
    return column.base().name().equals("citext");
  }

  PagekeelException misfit(String cause) {
    String other = column.nullable() ? "null, or value:TEXT" : "value:TEXT";
    return ErrorCode.INVALID_CONFIGURATION.error(
        "the mask %s does not fit %s of %s, of type %s: %s"
            .formatted(
                mask, Sql.identifier(column.name()), relation.name(), column.declaredType(), cause),
        "Choose another mask, such as "
            + other
            + " with a value that the column takes. Or leave the column out with \"exclude\""
            + " (--exclude).");
  }
}
