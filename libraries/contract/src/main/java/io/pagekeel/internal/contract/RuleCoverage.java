package io.pagekeel.internal.contract;

import java.util.List;
import java.util.Map;

/**
 * Which relations the rules of a dataset reach now. Rules go by names, so a job needs this to tell
 * when a relation has slipped out of one.
 *
 * @param relations the oids of all the tables and partitions that the dataset might come to read
 * @param excepted for each that {@code except} leaves out, by its oid, the {@link #digest} of the
 *     name that it is matched by
 * @param partitions those of each table that is read, by its qualified name
 * @param descendants for each parent that is read with the rows of its descendants by inheritance,
 *     their names by their oids
 * @param where the rules for the rows of each table that has any, by its qualified name
 */
public record RuleCoverage(
    List<Long> relations,
    Map<Long, String> excepted,
    Map<String, List<Partition>> partitions,
    Map<String, Map<Long, String>> descendants,
    Map<String, List<WhereRule>> where) {
  private static final int DIGEST_LENGTH = 16;

  /**
   * A partition, at any depth.
   *
   * @param columns their numbers by their names; empty if they are those of its root
   */
  public record Partition(long oid, String name, Map<String, Integer> columns) {}

  /** Has the {@link #digest}s of a rule's two parts. */
  public record WhereRule(String pattern, String condition) {}

  /** For a dataset that is no group. */
  public static RuleCoverage ofTable(long oid) {
    return new RuleCoverage(List.of(oid), Map.of(), Map.of(), Map.of(), Map.of());
  }

  /** Stands for a text that clients need only recognize. */
  public static String digest(String text) {
    return Digests.id(text).substring(0, DIGEST_LENGTH);
  }
}
