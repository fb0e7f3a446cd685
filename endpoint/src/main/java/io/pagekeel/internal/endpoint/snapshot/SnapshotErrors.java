package io.pagekeel.internal.endpoint.snapshot;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;

/**
 * The ways in which a snapshot is lost. A job goes on under another, and names the cause only if
 * that keeps happening.
 */
public final class SnapshotErrors {
  private SnapshotErrors() {}

  public static PagekeelException altered(String table) {
    return lost(
        table + " was truncated, rewritten or altered while it was being read",
        "Run the job while that table is left alone, or leave it out.");
  }

  static PagekeelException expired() {
    return lost("it outlasted snapshot_ttl", "Raise endpoint.snapshot_ttl (--snapshot-ttl).");
  }

  static PagekeelException ended() {
    return lost(
        "the transaction that held it has ended",
        "Look for restarts of the endpoint or the database, and for whatever ends long"
            + " transactions there.");
  }

  static PagekeelException endedByStandby() {
    return lost(
        "the standby ended the transaction that held it",
        "Set hot_standby_feedback = on there, or raise max_standby_streaming_delay.");
  }

  static PagekeelException heldElsewhere() {
    return lost(
        "only the instance of the endpoint that holds it can read a standby, or rows that depend on"
            + " the clock, under it",
        "Send all the job's calls to one instance.");
  }

  private static PagekeelException lost(String cause, String nextStep) {
    return ErrorCode.SNAPSHOT_LOST.error("the snapshot was lost, because " + cause, nextStep);
  }
}
