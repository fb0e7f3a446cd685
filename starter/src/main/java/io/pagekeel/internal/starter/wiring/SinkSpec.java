package io.pagekeel.internal.starter.wiring;

import io.pagekeel.internal.activities.engine.sink.RejectPolicy;
import io.pagekeel.internal.activities.engine.sink.Sink;
import io.pagekeel.internal.activities.engine.source.ReadSettings;

/** A sink as it is configured. */
public interface SinkSpec {
  /**
   * Connects to nothing yet, and writes nothing.
   *
   * @param rejects allows none, unless the sink's kind says that it sets rows aside
   */
  Sink open(Resources resources, RejectPolicy rejects);

  /** The same sink, for a job that reads with these settings. */
  default SinkSpec pacedBy(ReadSettings settings) {
    return this;
  }

  /** Makes the folder that it writes to, if it has one that may be made. */
  default void makeFolder() {}
}
