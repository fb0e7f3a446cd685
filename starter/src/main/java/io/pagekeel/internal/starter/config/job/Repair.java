package io.pagekeel.internal.starter.config.job;

import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.config.setting.Parsers;

/** A reconciliation's {@code repair}. */
public enum Repair {
  NEVER,
  AT_ONCE,
  APPROVE;

  static Repair parse(String text) {
    if (text.strip().equalsIgnoreCase("approve")) {
      return APPROVE;
    }
    try {
      return Parsers.flag(text) ? AT_ONCE : NEVER;
    } catch (PagekeelException e) {
      throw e.code()
          .error(Json.write(text) + " is not a way to repair", "Write true, false or approve.")
          .causedBy(e);
    }
  }
}
