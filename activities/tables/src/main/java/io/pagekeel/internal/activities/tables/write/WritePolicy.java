package io.pagekeel.internal.activities.tables.write;

import io.pagekeel.internal.activities.engine.sink.DeleteLimit;
import io.pagekeel.internal.activities.engine.sink.RejectPolicy;

/**
 * What a job puts up with when it writes to a table.
 *
 * @param acceptsRowSecurity whether it may delete and compare although policies hide rows of the
 *     table
 * @param inGroup whether the table is one of a group, which ends the repairs of all its tables
 *     together
 */
public record WritePolicy(
    RejectPolicy rejects, DeleteLimit maxDelete, boolean acceptsRowSecurity, boolean inGroup) {
  /** For a job on one table. */
  public static WritePolicy alone(
      RejectPolicy rejects, DeleteLimit maxDelete, boolean acceptsRowSecurity) {
    return new WritePolicy(rejects, maxDelete, acceptsRowSecurity, /* inGroup= */ false);
  }
}
