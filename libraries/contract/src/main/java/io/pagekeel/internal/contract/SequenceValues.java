package io.pagekeel.internal.contract;

import java.util.List;

/**
 * How far the sequences of a database have come.
 *
 * @param unreadable the names of those that the role may not read
 */
public record SequenceValues(List<Value> values, List<String> unreadable) {

  /**
   * One of them.
   *
   * @param name as SQL spells it
   */
  public record Value(String name, long lastValue, boolean isCalled) {}
}
