package io.pagekeel.internal.contract;

import java.util.List;

/**
 * The source's foreign keys by which a row of a group points to a row that the group leaves out.
 */
public record BrokenKeys(List<Key> keys) {

  /**
   * One of them. Tables are named as SQL spells them.
   *
   * @param parentIsCopied false if the whole parent is left out, and true if its {@code where}
   *     leaves the row out
   */
  public record Key(
      String name,
      String child,
      List<String> columns,
      String parent,
      List<String> referenced,
      boolean parentIsCopied) {}
}
