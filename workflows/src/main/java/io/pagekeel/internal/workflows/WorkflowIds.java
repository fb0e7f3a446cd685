package io.pagekeel.internal.workflows;

import com.google.common.base.CharMatcher;
import com.google.common.base.Utf8;
import io.pagekeel.internal.contract.Digests;
import io.temporal.client.WorkflowClient;
import io.temporal.common.converter.CodecDataConverter;

/**
 * The ids of the workflows on one task queue.
 *
 * @param hidesArguments whether a digest stands for a run's arguments and tenant, since no codec
 *     encodes an id
 */
public record WorkflowIds(String queue, boolean hidesArguments) {
  /** What a self-hosted server on SQL takes. */
  private static final int MOST_BYTES = 255;

  /** Leaves room for what the ids of a job's schedule, markers and followers add to its own. */
  private static final int MOST_BYTES_OF_A_JOB = 200;

  public static WorkflowIds of(WorkflowClient client, String queue) {
    return new WorkflowIds(queue, hasCodec(client));
  }

  public static boolean hasCodec(WorkflowClient client) {
    return client.getOptions().getDataConverter() instanceof CodecDataConverter;
  }

  /** A job's is fixed, so that it never runs twice at once. */
  public String of(JobId run) {
    boolean isHidden = hidesArguments && !run.arguments().isEmpty();
    String job = isHidden ? run.name() + "?" + Digests.id(run.text()) : run.text();
    return within(MOST_BYTES_OF_A_JOB, queue + "/", job);
  }

  /** Whether a process without a codec gave this run its id, where these ids have a digest. */
  public boolean isInClear(JobId run, String id) {
    return !id.equals(of(run))
        && id.equals(new WorkflowIds(queue, /* hidesArguments= */ false).of(run));
  }

  /** That of one pass over a table or a date. It begins with its parent's. */
  static String ofPart(String parent, String part) {
    return within(MOST_BYTES, parent + "/", part);
  }

  /** If the id is too long, the end of {@code rest} gives way to a digest of it all. */
  private static String within(int mostBytes, String beginning, String rest) {
    if (Utf8.encodedLength(beginning + rest) <= mostBytes) {
      return beginning + rest;
    }
    String digest = "-" + Digests.id(rest);
    int room = Math.max(0, mostBytes - Utf8.encodedLength(beginning) - digest.length());
    String ascii = CharMatcher.ascii().retainFrom(rest);
    return beginning + ascii.substring(0, Math.min(room, ascii.length())) + digest;
  }
}
