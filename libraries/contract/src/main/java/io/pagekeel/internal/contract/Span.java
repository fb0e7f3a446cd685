package io.pagekeel.internal.contract;

import org.jspecify.annotations.Nullable;

/**
 * A span of a trace, which ends when it is closed. It leaves the process, so it may be given only
 * names from the code or the configuration, counts and error codes. An error's message may quote a
 * key.
 */
public interface Span extends AutoCloseable {
  Span NONE =
      new Span() {
        @Override
        public @Nullable String traceparent() {
          return null;
        }

        @Override
        public void rename(String name) {}

        @Override
        public void set(String attribute, String value) {}

        @Override
        public void set(String attribute, long value) {}

        @Override
        public void fail(String code) {}

        @Override
        public void close() {}
      };

  /** What makes another span its child. */
  @Nullable String traceparent();

  void rename(String name);

  void set(String attribute, String value);

  void set(String attribute, long value);

  void fail(String code);

  @Override
  void close();
}
