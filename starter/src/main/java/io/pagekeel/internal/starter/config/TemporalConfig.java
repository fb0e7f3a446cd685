package io.pagekeel.internal.starter.config;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.endpoint.http.ListenerSettings;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.setting.Setting;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;

/**
 * The sections {@code temporal} and {@code worker}. Where the server is comes from Temporal's own
 * conventions.
 */
public final class TemporalConfig {
  private final Setting temporal;
  private final Setting worker;

  TemporalConfig(Setting root) {
    temporal = root.get("temporal");
    worker = root.get("worker");
  }

  public String taskQueue() {
    Setting queue = temporal.get("task_queue");
    if (queue.isSet() && !queue.text().matches("[\\w.-]{1,100}")) {
      throw queue.error("cannot name a task queue", "Use up to 100 letters, digits, _, . and -.");
    }
    return queue.as(Function.identity(), "pagekeel");
  }

  /** The first encrypts. Empty if there is none. */
  public List<SecretKey> encryptionKeys() {
    Setting keys = temporal.get("encryption_key");
    return keys.isSet()
        ? keys.items().stream().map(key -> key.as(TemporalConfig::key)).toList()
        : List.of();
  }

  /** Its error does not quote the text. */
  public static SecretKey key(String written) {
    String text = written.strip();
    if (!text.matches("[A-Za-z0-9+/]{43}=?")) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "it is not 32 bytes in base64", "Make a key with: openssl rand -base64 32");
    }
    return new SecretKeySpec(Base64.getDecoder().decode(text), "AES");
  }

  /** Where a worker serves health and metrics, if that is configured. */
  public Optional<ListenerSettings.Listen> listen() {
    return worker.get("listen").optional(Parsers::listen);
  }

  /** How long a worker that is told to stop waits for the steps under way. */
  public Duration drain() {
    return worker.get("drain").as(Parsers::duration, Duration.ofSeconds(25));
  }
}
